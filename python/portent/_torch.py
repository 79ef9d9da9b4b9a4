"""A finished torch.profiler.profile as a file. PyTorch itself is never imported."""

from __future__ import annotations

import os
import shutil
import tempfile
import weakref
from typing import Protocol, runtime_checkable

from ._native import Error


@runtime_checkable
class Profile(Protocol):
    def export_chrome_trace(self, path: str, /) -> object:
        """Writes the trace."""


# PyTorch exports a recording only once, so the file is kept for as long as the recording lives.
_exports: weakref.WeakKeyDictionary[object, str] = weakref.WeakKeyDictionary()


def exported(profile: Profile) -> str:
    # A profile with a schedule has a new `profiler` for each cycle, and none before its first.
    recording = getattr(profile, "profiler", profile)
    if recording is None:
        raise Error("the PyTorch profile has recorded nothing; give it after its `with` block")
    if recording not in _exports:
        folder = tempfile.mkdtemp(prefix="portent-")
        weakref.finalize(recording, shutil.rmtree, folder, ignore_errors=True)
        path = os.path.join(folder, "pytorch-profile.json")
        try:
            profile.export_chrome_trace(path)
        except (AssertionError, AttributeError, RuntimeError) as failure:
            raise Error(f"the PyTorch profile cannot be exported: {failure}; give it after its `with` block, "
                        "or if it was exported before, give that file") from failure
        _exports[recording] = path
    return _exports[recording]
