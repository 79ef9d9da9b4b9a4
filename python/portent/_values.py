"""Python's values as the library takes them."""

from __future__ import annotations

import numbers
import operator
import os
from collections.abc import Iterable, Mapping
from typing import Any, Union

from ._native import Error

Text = Union[str, "os.PathLike[str]"]
Texts = Union[Text, Iterable[Text]]
Numbers = Union[float, Iterable[float]]
Grid = Union[str, Iterable[str], Mapping[str, Union[str, Numbers]]]


def refusal(keyword: str, value: object, remedy: str) -> Error:
    return Error(f"{keyword} cannot be {value!r:.60}; {remedy}")


def listed(values: object) -> list[Any]:
    """One value stands for a list of it, and None for an empty one."""
    if values is None:
        return []
    return list(values) if isinstance(values, Iterable) and not isinstance(values, (str, bytes, Mapping)) else [values]


def text(keyword: str, value: Text | None) -> bytes:
    """In bytes, since a path need not be UTF-8. Empty for None."""
    try:
        encoded = b"" if value is None else os.fsencode(value)
    except (TypeError, UnicodeError):
        raise refusal(keyword, value, "give a string or a path") from None
    if b"\0" in encoded or (value is not None and not encoded):
        raise refusal(keyword, value, "give a text that is not empty and holds no NUL")
    return encoded


def texts(keyword: str, values: Texts | None) -> list[bytes]:
    return [text(keyword, "" if value is None else value) for value in listed(values)]


def number(keyword: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise refusal(keyword, value, "give a number")
    try:
        return float(value)
    except OverflowError:
        raise refusal(keyword, value, "give a smaller number") from None


def optional_number(keyword: str, value: float | None) -> float | None:
    return None if value is None else number(keyword, value)


def number_list(keyword: str, values: Numbers | None) -> list[float]:
    return [number(keyword, value) for value in listed(values)]


def count(keyword: str, value: int | None) -> int | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or abs(operator.index(value)) >= 2**63:
        raise refusal(keyword, value, "give a whole number")
    return operator.index(value)


def axes(vary: Grid | None) -> list[bytes]:
    """As --vary takes them."""
    if not isinstance(vary, Mapping):
        return texts("vary", vary)
    spelt = {key: values if isinstance(values, str) else ",".join(map(repr, number_list(key, values)))
             for key, values in vary.items()}
    return texts("vary", [f"{key}={values}" for key, values in spelt.items()])
