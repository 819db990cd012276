"""The wizard: a window that shows one step of the work on a project at a time.

`application` starts it, and `window` holds the sidebar, the menus and one of the `pages`. They all share a
`session.Session`, which has the open project and runs slow work as `jobs`. `workflows` says which steps a project has.
Pages are built from `panels`, `plots` and `widgets`. `pages.record` tells what happens when Record is pressed.
"""

import builtins
import os

import PySide6.QtCore  # noqa: F401

# pyqtgraph would obey a choice that the user made for another program.
os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"
# PySide hooks `import` and reads the source of every later module, for `__feature__` switches that nothing here uses.
builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
