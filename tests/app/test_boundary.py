"""The app's side of its boundary with the core. `lint-imports` keeps it out of the packages' inner modules."""

import ast
from importlib import import_module
from pathlib import Path
from types import ModuleType

import solomic_app

IMPORTED = {
    (node.module, alias.name)
    for path in Path(solomic_app.__file__).parent.rglob("*.py")
    for node in ast.walk(ast.parse(path.read_text("utf-8")))
    if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] == "solomic"
    for alias in node.names
}


def test_the_app_imports_few_core_modules_and_only_their_public_names():
    modules, private = set(), []
    for home, name in IMPORTED:
        module = import_module(home)
        if isinstance(value := getattr(module, name), ModuleType):
            modules.add(value.__name__)
        else:
            modules.add(home)
            private += [f"{home}.{name}"] * (name not in getattr(module, "__all__", [name]))
    assert private == []
    assert 0 < len(modules) <= 25, sorted(modules)
