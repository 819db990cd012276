#!/usr/bin/env bash
# Makes this machine listen with a project from every start on, as a systemd user service. It needs no display.
# Usage: listener.sh [--yes] PROJECT [OPTION...]   sets it up; the options are those of `solomic listen`
#        listener.sh [--yes] --remove PROJECT      undoes that
#        listener.sh --unit PROJECT [OPTION...]    only prints the service
#        listener.sh --packages [OPTION...]        only prints the Python packages
#        listener.sh --check                       only checks that this user may open the sound card
act=install agreed='' started_in=$PWD
while [[ ${1:-} =~ ^--(yes|remove|unit|packages|check)$ ]]; do
    if [[ $1 == --yes ]]; then agreed=yes; else act=${1#--}; fi
    shift
done
if [[ $act != packages && $act != check ]]; then
    if [[ ${1:--} == -* ]]; then
        sed -n '2,7s/^# //p' "$0" >&2
        exit 2
    fi
    project=$(realpath -ms -- "$1")
    shift
fi
options=("$@")
source "$(dirname "$0")/environment.sh"

home=${XDG_DATA_HOME:-$HOME/.local/share}/solomic/listener
units=${XDG_CONFIG_HOME:-$HOME/.config}/systemd/user
solomic=$home/bin/solomic

fail() { say "$*" && exit 1; }

agree() {
    printf '%s\n' "This will:" "${@/#/  - }" >&2
    [[ -t 0 || $agreed ]] || fail "There is no terminal to ask. Add --yes before the project."
    [[ $agreed ]] || { read -rp "Go on? [y/N] " agreed && [[ $agreed == [yY]* ]]; } || fail "Nothing was changed."
}

# The value of one of listen's options, or nothing.
option() {
    local index
    for index in "${!options[@]}"; do
        case ${options[index]} in
        "$1") [[ ${options[index + 1]:-} == --* ]] || echo "${options[index + 1]:-}" ;;
        "$1"=*) echo "${options[index]#*=}" ;;
        esac
    done
}

has() { [[ " ${options[*]} " == *" $1"[\ =]* ]]; }

# Whoever sits at the machine is lent the sound card. A service that starts at boot has only its user's groups.
check() {
    local device mode owner group cards=("${SOLOMIC_SOUND_DEVICES:-/dev/snd}"/pcmC*c)
    [[ -e ${cards[0]} ]] || return 0 # The microphone may be elsewhere, and the trial tells.
    for device in "${cards[@]}"; do
        read -r mode owner group < <(stat -Lc '%A %U %G' "$device")
        [[ ${mode:7:2} == rw || (${mode:1:2} == rw && $owner == "$(id -un)") ]] && return 0
        [[ ${mode:4:2} == rw && " $(id -nG) " == *" $group "* ]] && return 0
    done
    fail "$(id -un) may not open the sound card before logging in. Run: sudo usermod -aG $group $(id -un)" \
        "Then restart the computer, and run this again."
}

packages() {
    "$(find_python)" - "$(has --stream && echo yes)" <<'PYTHON'
import re, runpy, sys, tomllib
left_out = set(runpy.run_path("core/solomic/errors.py")["OPTIONAL_PACKAGES"].values()) - ({"av"} if sys.argv[1] else set())
for needed in tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"]:
    if re.match(r"[\w.-]+", needed)[0] not in left_out:
        print(needed)
PYTHON
}

# One word for systemd, which would read quotes, specifiers and variables in it.
quoted() { printf '"%s"' "$(sed 's/[\\"]/\\&/g; s/%/%%/g; s/\$/$$/g' <<<"$1")"; }

unit() {
    local word words=""
    for word in "$solomic" listen "$project" --changes "${options[@]}"; do words+="$(quoted "$word") "; done
    cat <<UNIT
[Unit]
Description=Solomic listens with ${service%.service}
After=pipewire.service pipewire-pulse.service wireplumber.service pulseaudio.service
StartLimitIntervalSec=0

[Service]
EnvironmentFile=-${passwords//%/%%}
# A user's service cannot be ordered after the system's network, so it waits up to a minute for a route.
ExecStartPre=-/usr/bin/timeout 60 /bin/sh -c "until grep -qv ^Iface /proc/net/route; do sleep 1; done"
ExecStart=${words% }
# A microphone or a sound server that is not there yet counts as a fault too.
Restart=always
RestartSec=10
# As by Ctrl+C, which saves what was learned.
KillMode=mixed
KillSignal=SIGINT
SuccessExitStatus=130

[Install]
WantedBy=default.target
UNIT
}

# Exports a secret for the trial, and adds its line for the service. With a second word, it asks for one that is missing.
secret() {
    local variable=$1 wanted=${2:-}
    if [[ -z ${!variable:-} && $wanted ]]; then
        [[ -t 0 ]] || fail "There is no terminal to ask for $wanted. Set $variable."
        IFS= read -rsp "Type $wanted: " "${variable?}" && echo >&2
    fi
    [[ ${!variable:-} ]] || return 0
    export "${variable?}"
    lines+="$variable=\"$(sed 's/[\\"$`]/\\&/g' <<<"${!variable}")\""$'\n'
}

# A camera's path can be a secret too, so its whole address goes into the passwords' file and leaves a bare --stream.
hide_stream() {
    local index address
    address=$(option --stream)
    [[ $address ]] || return 0
    SOLOMIC_STREAM=$address
    for index in "${!options[@]}"; do
        [[ ${options[index]} != --stream=* ]] || options[index]=--stream
        [[ ${options[index]} != "$address" ]] || unset 'options[index]'
    done
    options=("${options[@]}")
}

install() {
    local python lines="" system=(libportaudio2) wanted
    python=$(find_python)
    [[ -f $project ]] || fail "There is no project at $project. Teach one, or copy it here, first."
    [[ $(getconf LONG_BIT) == 64 ]] || fail "Solomic's packages are not built for 32 bits. Install the 64-bit system."
    systemctl --user show-environment >/dev/null ||
        fail "systemd does not answer for this user. Log in as the user who is to listen, not through su or sudo."
    has --stream || check
    "$python" -c 'import ensurepip' 2>/dev/null || system+=(python3-venv ca-certificates)
    agree "install these system packages where they are missing: ${system[*]}" \
        "install Solomic, without its window, into $home (about 250 MB, and 100 MB more with --stream)" \
        "keep any password, and a stream's address, in $passwords, which only you can read" \
        "listen for three seconds as a trial" \
        "start $units/$service, now and at every boot, also while you are not logged in"
    secret SOLOMIC_MQTT_PASSWORD "$([[ $(option --mqtt) != *@* ]] || echo "the broker's password")"
    if has --stream; then
        secret SOLOMIC_STREAM "the stream's address"
        secret SOLOMIC_STREAM_PASSWORD "$([[ ! $SOLOMIC_STREAM =~ //[^/:?]*@ ]] || echo "the stream's password")"
    fi

    install_system_packages "${system[@]}"
    "$python" -m venv "$home"
    mapfile -t wanted < <(packages)
    local pip=("$home/bin/python" -m pip install --quiet --disable-pip-version-check --no-warn-conflicts
        --no-compile)
    "${pip[@]}" --only-binary :all: --constraint packaging/constraints.txt "${wanted[@]}"
    "${pip[@]}" --no-deps --force-reinstall .

    systemctl --user stop "$service" 2>/dev/null || true
    (cd "$started_in" && "$solomic" listen "$project" --changes "${options[@]}" --seconds 3) ||
        fail "The trial failed, so the service was not started. The command is $solomic"
    mkdir -p "$units"
    (umask 077 && printf '%s' "$lines" >"$passwords")
    unit >"$units/$service"
    systemctl --user daemon-reload
    systemctl --user enable --now "$service"
    loginctl enable-linger || say "To listen before anyone logs in, run: sudo loginctl enable-linger $(id -un)"
    say "Solomic is listening. Its log: journalctl --user-unit $service -f"
    say "The command is $solomic"
}

remove() {
    [[ -f $units/$service ]] || fail "There is no service $units/$service. Give the project that it was set up with."
    agree "stop and delete $units/$service, and its passwords" "delete $home, unless another project uses it"
    systemctl --user disable --now "$service"
    rm -f "$units/$service" "$passwords"
    systemctl --user daemon-reload
    compgen -G "$units/solomic-*.service" >/dev/null || rm -rf "$home"
    say "Removed. The project and the system packages stay, and so does loginctl's enable-linger."
}

if [[ $act != packages && $act != check ]]; then
    name=$(basename "$project" .h5)
    service=solomic-$(tr -c 'A-Za-z0-9_\n' _ <<<"${name:0:40}")-$(cksum <<<"$project" | cut -c1-4).service
    passwords=$home/${service%.service}.env
    [[ "$project${options[*]}" != *$'\n'* ]] || fail "A name holds a line break. Rename it."
    [[ ! "$(option --stream) $(option --mqtt)" =~ (//|\ )[^/@\ ]*:[^\ ]*@ && " ${options[*]}" != *" --mqtt-password"* && " ${options[*]}" != *" --stream-password"* ]] ||
        fail "Others can read a service's command. Give the address as USER@HOST, and the password when asked."
    [[ -z $(option --file)$(option --hidden)$(option --seconds) ]] ||
        fail "A service listens to a microphone without end. Leave out --file, --hidden and --seconds."
    ! has --resume || fail "With --resume, every restart would switch listening on again. Leave it out."
    hide_stream
fi
"$act"
