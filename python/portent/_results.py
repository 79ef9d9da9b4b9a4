"""What the studies give. Every text and table is the library's own."""

from __future__ import annotations

import html
import importlib.util
import io
import json
from typing import TYPE_CHECKING, Any

from . import _native
from ._calls import call
from ._native import Format
from ._values import Text, text

if TYPE_CHECKING:
    import pandas
    from numpy.typing import NDArray

# Columns of users' own words, which must stay text even where they look like numbers.
_NAME_COLUMNS = dict.fromkeys(["block", "device", "gpu", "grid", "id", "kernel", "name", "trace"], str)


def _frame(csv: str) -> pandas.DataFrame:
    import pandas

    return pandas.read_csv(io.StringIO(csv), dtype=_NAME_COLUMNS, keep_default_na=False, na_values=[""],
                           float_precision="round_trip", low_memory=False)


class Result:
    """A study's answer. It prints as the command's table, and shows as a table in a notebook."""

    def __init__(self, view: _native.View) -> None:
        self._view = view

    def _text(self, kind: Format) -> str:
        return call(lambda watch: self._view.text(watch, kind))

    def to_dict(self) -> Any:
        """The command's `--format json`. An unknown figure is None."""
        return json.loads(self._text(Format.json))

    def to_pandas(self) -> pandas.DataFrame:
        """The command's `--format csv`. An unknown figure is NaN."""
        return _frame(self._text(Format.csv))

    def __repr__(self) -> str:
        return self._text(Format.table).rstrip("\n")

    def _repr_html_(self) -> str | None:
        # A notebook takes None to mean that it should show the plain text.
        return self.to_pandas()._repr_html_() if importlib.util.find_spec("pandas") else None


class Sweep(Result):
    """As a Result it holds the answers, such as the best variants. `arrays` and `rows` give every variant."""

    def __init__(self, swept: _native.Swept) -> None:
        super().__init__(swept.view())
        self._swept = swept

    def arrays(self, *, intervals: bool = False) -> dict[str, NDArray[Any]]:
        """Arrays of one shape: programs, GPUs, then each varied setting in the order given.

        The keys are `trace`, `gpu`, each setting, `time_s` and `energy_j`; with prices `cost_per_run`; with
        `intervals`, which are much slower, `time_low_s` and `time_high_s`. A variant that fails or misses a constraint
        has NaN.
        """
        import numpy

        figures = call(lambda watch: self._swept.figures(watch, intervals))
        traces, gpus = self._swept.traces(), self._swept.gpus()
        axes = {key: numpy.reshape(numpy.asarray(values), (len(gpus), -1)) for key, values in self._swept.axes()}
        shape = (len(traces), len(gpus), *(values.shape[1] for values in axes.values()))

        def along(dimensions: set[int], values: Any) -> NDArray[Any]:
            own_shape = [size if dimension in dimensions else 1 for dimension, size in enumerate(shape)]
            return numpy.broadcast_to(numpy.reshape(values, own_shape), shape)

        arrays = {"trace": along({0}, traces), "gpu": along({1}, gpus)}
        arrays.update({key: along({1, 2 + place}, values) for place, (key, values) in enumerate(axes.items())})
        arrays.update({key: numpy.asarray(values).reshape(shape) for key, values in figures})
        order = (0, 1, *(2 + place for place in self._swept.asked_axes))
        return {key: values.transpose(order) for key, values in arrays.items()}

    def rows(self, *, intervals: bool = False) -> pandas.DataFrame:
        """The rows that `portent sweep --format csv` streams, with each variant's spec and why it failed."""
        return _frame(call(lambda watch: self._swept.rows(watch, intervals)))


class Trace(Result):
    """A profile in memory, which every study takes in place of a path. As a Result it is that of `show`."""

    def __init__(self, shown: _native.Shown, name: str, files: list[bytes]) -> None:
        super().__init__(shown.view())
        self._shown = shown
        self._files = files
        self.name = name

    def save(self, path: Text) -> None:
        """Writes the trace file of `portent import`."""
        call(lambda _: _native.save(text("path", path), self._shown.file_text(), self._files))


class Page:
    """The HTML page of `report`. A notebook shows it in a frame."""

    def __init__(self, source: str, files: list[bytes]) -> None:
        self.html = source
        self._files = files

    def save(self, path: Text) -> None:
        call(lambda _: _native.save(text("path", path), self.html, self._files))

    def _repr_html_(self) -> str:
        return (f'<iframe srcdoc="{html.escape(self.html)}" sandbox="allow-scripts allow-downloads" '
                'title="Portent report" style="width: 100%; height: 80vh; border: 0"></iframe>')
