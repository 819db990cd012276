"""The wizard."""

import builtins
import os

import PySide6.QtCore  # noqa: F401

# pyqtgraph would obey a choice that the user made for another program.
os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"
# PySide hooks `import` and reads the source of every later module, for `__feature__` switches that nothing here uses.
builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
