#!/usr/bin/env bash
# Installs what is missing, then builds the wheel, the sdist and the bundle into dist/.
source "$(dirname "$0")/environment.sh"

set_up bundle
# PyInstaller needs objdump, and Python as a shared library, which Debian packages apart.
needed=(binutils)
if [[ $(python -c 'import sys; print(sys.base_prefix)') == /usr ]]; then
    needed+=("$(python -c 'import sys; print("libpython%d.%d" % sys.version_info[:2])')")
fi
install_system_packages "${needed[@]}"

say "Building the wheel and the sdist"
python -m build --quiet >/dev/null
say "Building the bundle, which takes a few minutes"
pyinstaller --noconfirm --clean --log-level ERROR packaging/bundle/solomic.spec
say "Done: $(echo dist/*)"
