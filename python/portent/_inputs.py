"""Paths, traces and PyTorch's profiles as the inputs of a study."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Union

from . import _native
from ._results import Trace
from ._torch import Profile, exported
from ._values import Text, Texts, listed, refusal, text, texts

Input = Union[Text, Trace, Profile]
Inputs = Union[Input, Iterable[Input]]


class Gathered:
    """`native` goes to the library. `files` are those that a result must not overwrite."""

    def __init__(self, inputs: Inputs | None, *, devices: Texts | None = None, reference: Text | None = None,
                 also: Inputs | None = None, ranges: Texts | None = None, catalogs: Texts | None = None,
                 constants: Text | None = None, more: Inputs | None = None) -> None:
        self.native = _native.Inputs()
        groups = [listed(group) for group in (inputs, also, more)]
        paths = [_path_of(one) for group in groups for one in group if not isinstance(one, Trace)]
        self._taken = set(paths)
        self._held: dict[Trace, bytes] = {}
        self.names, self.native.also, self.more = ([self._name_of(one) for one in group] for group in groups)
        self.native.inputs = self.names
        self.native.devices = specs = texts("devices", devices)
        self.native.reference = text("reference", reference)
        self.native.ranges = texts("ranges", ranges)
        self.native.catalogs = catalog_files = texts("catalogs", catalogs)
        self.native.constants = constants_file = text("constants", constants)
        held_files = [file for trace in self._held for file in trace._files]
        self.files = [*paths, *held_files, *catalog_files, constants_file, *specs]
        # An exported file lasts only as long as its profile, which an iterator may have been alone in holding.
        self._given = groups

    def _name_of(self, one: Input) -> bytes:
        """A trace has a number after its name if another input has that name too."""
        if not isinstance(one, Trace):
            return _path_of(one)
        if one not in self._held:
            name = stem = text("a trace's name", one.name)
            repeats = 1
            while name in self._taken:
                repeats += 1
                name = b"%s (%d)" % (stem, repeats)
            self._taken.add(name)
            self._held[one] = name
            self.native.hold(name, one._shown)
        return self._held[one]


def _path_of(one: object) -> bytes:
    if isinstance(one, Profile):
        return os.fsencode(exported(one))
    if isinstance(one, (str, os.PathLike)):
        return text("an input", one)
    raise refusal("an input", one, "give a path, a portent.Trace or a finished torch.profiler.profile")
