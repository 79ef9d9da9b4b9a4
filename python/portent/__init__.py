"""Predicts how a profiled GPU program would run on other GPUs.

    import portent
    print(portent.predict("example:demo", devices=["h100-sxm", "mi300x"]))

Each study is the command of the same name, and a keyword means what its flag does.
"""

from . import _native
from ._calls import Note, PortentWarning
from ._native import Error
from ._results import Page, Result, Sweep, Trace
from ._studies import advise, catalog, compare, describe, load, port, predict, report, show, sweep

__version__ = _native.version
__all__ = [
    "Error", "Note", "Page", "PortentWarning", "Result", "Sweep", "Trace",
    "advise", "catalog", "compare", "describe", "load", "port", "predict", "report", "show", "sweep",
]

Error.__doc__ = "Bad input. The message names the file, the line, the value and the remedy."
for _public in (Error, Note, PortentWarning):
    _public.__module__ = __name__
