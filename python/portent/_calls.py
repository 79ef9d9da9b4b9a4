"""Runs the library so that Ctrl-C is heard, and turns its notes into warnings."""

from __future__ import annotations

import sys
import traceback
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from . import _native

T = TypeVar("T")


class PortentWarning(UserWarning):
    """What the command writes to standard error."""


class Note(PortentWarning):
    """The milder kind: what was inferred, and what would narrow a prediction."""


def _caller_level() -> int:
    """The `stacklevel`, for our caller, of the first frame outside this package."""
    level = 0
    for level, (frame, _) in enumerate(traceback.walk_stack(sys._getframe(1)), 1):
        if frame.f_globals.get("__package__") != __package__:
            break
    return level


def call(work: Callable[[_native.Watch], T]) -> T:
    """Python handles signals only on its main thread and between its own instructions, so the work gets another thread.

    After Ctrl-C that thread ends at the library's next report of progress, and nobody waits for it.
    """
    watch = _native.Watch()
    pool = ThreadPoolExecutor(1, thread_name_prefix="portent")
    try:
        future = pool.submit(work, watch)
        # A wait without end would sleep through a signal that another thread received.
        while not wait([future], timeout=0.1).done:
            pass
    finally:
        watch.stop()
        pool.shutdown(wait=False)
    for is_warning, text in watch.lines():
        warnings.warn(text, PortentWarning if is_warning else Note, stacklevel=_caller_level())
    return future.result()
