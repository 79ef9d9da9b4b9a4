"""The commands as functions. A keyword that takes a list also takes one value."""

from __future__ import annotations

import os

from . import _native
from ._calls import call
from ._inputs import Gathered, Input, Inputs
from ._results import Page, Result, Sweep, Trace
from ._torch import Profile
from ._values import (
    Grid, Numbers, Text, Texts, axes, count, listed, number, number_list, optional_number, text, texts,
)


def _buying(prices: Text | None, vendor: str | None, assumptions: dict[str, float | None]) -> _native.Buying:
    figures = {key: number(key, value) for key, value in assumptions.items() if value is not None}
    return _native.Buying(text("prices", prices), text("vendor", vendor), figures)


def _programs(inputs: Inputs | None) -> list[Input]:
    """A PyTorch profile is a whole program, and results should not call it by a temporary file's path."""
    return [load(one) if isinstance(one, Profile) else one for one in listed(inputs)]


def _name_of(inputs: list[Input]) -> str:
    return " + ".join(
        one.name if isinstance(one, Trace) else "profile" if isinstance(one, Profile) else os.fsdecode(one)
        for one in inputs)


def load(inputs: Inputs, *, name: str | None = None, reference: Text | None = None, also: Inputs | None = None,
         ranges: Texts | None = None, catalogs: Texts | None = None) -> Trace:
    """Reads the profiles of one run once, for any number of studies. `compare` and `sweep` call it by `name`."""
    inputs = listed(inputs)
    given = Gathered(inputs, reference=reference, also=also, ranges=ranges, catalogs=catalogs)
    return Trace(call(lambda watch: _native.show(watch, given.native)), name or _name_of(inputs), given.files)


def show(inputs: Inputs, *, reference: Text | None = None, ranges: Texts | None = None,
         catalogs: Texts | None = None) -> Result:
    """The kernels of a profile, with their time and work."""
    return load(inputs, reference=reference, ranges=ranges, catalogs=catalogs)


def predict(inputs: Inputs, devices: Texts | None = None, *, kernels: bool = False, explain: bool = False,
            top: int | None = None, assume: Texts | None = None, tokens: float | None = None, gpu_time: bool = False,
            model: str = _native.default_model, reference: Text | None = None, also: Inputs | None = None,
            ranges: Texts | None = None, catalogs: Texts | None = None, constants: Text | None = None) -> Result:
    """Time, energy, interval and bottleneck on other GPUs; without `devices`, on the whole catalog."""
    given = Gathered(inputs, devices=devices, reference=reference, also=also, ranges=ranges, catalogs=catalogs,
                     constants=constants)
    return Result(call(lambda watch: _native.predict(
        watch, given.native, text("model", model), texts("assume", assume), bool(gpu_time), bool(kernels),
        bool(explain), count("top", top), optional_number("tokens", tokens))))


def compare(inputs: Inputs, devices: Texts | None = None, *, weights: Numbers | None = None,
            runs_per_day: Numbers | None = None, tokens: Numbers | None = None, rank_by: str | None = None,
            prices: Text | None = None, vendor: str | None = None, assume: Texts | None = None, gpu_time: bool = False,
            model: str = _native.default_model, reference: Texts | None = None, also: Inputs | None = None,
            ranges: Texts | None = None, catalogs: Texts | None = None, constants: Text | None = None,
            **assumptions: float | None) -> Result:
    """The GPU to buy or rent. Each input is an application of the mix, unless it is one study file.

    `assumptions` have the keys of a study file, such as `electricity`, `years`, `budget` and `max_power`.
    """
    given = Gathered(_programs(inputs), devices=devices, also=also, ranges=ranges, catalogs=catalogs,
                     constants=constants)
    return Result(call(lambda watch: _native.compare(
        watch, given.native, text("model", model), texts("assume", assume), bool(gpu_time),
        _buying(prices, vendor, assumptions), text("rank_by", rank_by), number_list("weights", weights),
        number_list("runs_per_day", runs_per_day), number_list("tokens", tokens), texts("reference", reference))))


def port(inputs: Inputs, to: Text, *, top: int | None = None, assume: Texts | None = None, keep_results: bool = False,
         reference: Text | None = None, also: Inputs | None = None, ranges: Texts | None = None,
         catalogs: Texts | None = None, constants: Text | None = None) -> Result:
    """Whether a move to another GPU pays, and what stands in the way."""
    given = Gathered(inputs, reference=reference, also=also, ranges=ranges, catalogs=catalogs, constants=constants)
    return Result(call(lambda watch: _native.port(
        watch, given.native, text("to", to), texts("assume", assume), count("top", top), bool(keep_results))))


def advise(inputs: Inputs, device: Text | None = None, *, top: int | None = None, keep_results: bool = False,
           reference: Text | None = None, also: Inputs | None = None, ranges: Texts | None = None,
           catalogs: Texts | None = None, constants: Text | None = None) -> Result:
    """What bounds each kernel, and what each change would gain; without `device`, on the profiled GPU."""
    given = Gathered(inputs, devices=device, reference=reference, also=also, ranges=ranges, catalogs=catalogs,
                     constants=constants)
    return Result(call(lambda watch: _native.advise(watch, given.native, count("top", top), bool(keep_results))))


def sweep(inputs: Inputs, devices: Texts | None = None, *, vary: Grid | None = None, traces: Inputs | None = None,
          top: int | None = None, rank_by: str | None = None, pareto: bool = False, max_slowdown: float | None = None,
          sensitivity: bool = False, threads: int | None = None, prices: Text | None = None, vendor: str | None = None,
          assume: Texts | None = None, reference: Text | None = None, also: Inputs | None = None,
          ranges: Texts | None = None, catalogs: Texts | None = None, constants: Text | None = None,
          **assumptions: float | None) -> Sweep:
    """Predictions over a grid, such as `vary={"core_mhz": range(900, 1500, 50), "sms": "50%:100%:10%"}`.

    `traces` are further programs, `max_slowdown` is in percent, and `assumptions` are those of `compare`.
    """
    given = Gathered(_programs(inputs), devices=devices, reference=reference, also=also, ranges=ranges,
                     catalogs=catalogs, constants=constants, more=_programs(traces))
    return Sweep(call(lambda watch: _native.sweep(
        watch, given.native, axes(vary), given.more, texts("assume", assume), _buying(prices, vendor, assumptions),
        count("top", top), text("rank_by", rank_by), bool(pareto), optional_number("max_slowdown", max_slowdown),
        bool(sensitivity), count("threads", threads))))


def report(inputs: Inputs, devices: Texts | None = None, *, prices: Text | None = None, vendor: str | None = None,
           assume: Texts | None = None, gpu_time: bool = False, model: str = _native.default_model,
           reference: Text | None = None, also: Inputs | None = None, ranges: Texts | None = None,
           catalogs: Texts | None = None, constants: Text | None = None, **assumptions: float | None) -> Page:
    """One HTML page to hand to others, of a profile or of a study file. `assumptions` are those of `compare`."""
    inputs = listed(inputs)
    given = Gathered(inputs, devices=devices, reference=reference, also=also, ranges=ranges, catalogs=catalogs,
                     constants=constants)
    command = f"portent.report({_name_of(inputs)!r}, ...)".encode()
    page = call(lambda watch: _native.report(
        watch, given.native, text("model", model), texts("assume", assume), bool(gpu_time),
        _buying(prices, vendor, assumptions), command))
    return Page(page, [*given.files, text("prices", prices)])


def catalog(devices: Texts | None = None, *, catalogs: Texts | None = None) -> Result:
    """A row of headline figures for each GPU, as `portent devices list` gives."""
    given = Gathered(None, devices=devices, catalogs=catalogs)
    return Result(call(lambda _: _native.devices(given.native, False)))


def describe(devices: Texts, *, catalogs: Texts | None = None) -> Result:
    """Every figure of these GPUs and where it comes from, as `portent devices show` gives."""
    given = Gathered(None, devices=devices, catalogs=catalogs)
    return Result(call(lambda _: _native.devices(given.native, True)))
