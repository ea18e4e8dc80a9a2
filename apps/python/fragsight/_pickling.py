"""The version that every pickle carries. Stored pickles name `restore`, so it must stay here."""

import copyreg
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from ._errors import ModelError

VERSION = 1
Value = TypeVar("Value")
Reduced = tuple[Callable[..., Any], tuple[Any, ...]]


def require_readable(version: int) -> None:
    if version > VERSION:
        raise ModelError(f"the pickle has version {version}, and this fragsight reads up to {VERSION}; upgrade it")


def restore(version: int, make: Callable[..., Value], *arguments: object) -> Value:
    require_readable(version)
    return make(*arguments)


def reduced(make: Callable[..., object], *arguments: object) -> Reduced:
    return restore, (VERSION, make, *arguments)


def publish(members: Iterable[Any]) -> None:
    """Makes pickles and tracebacks hold the public names, which stay when the files behind them move."""
    for member in members:
        member.__module__ = __package__
        if isinstance(member, type) and issubclass(member, tuple):
            copyreg.pickle(member, lambda result: reduced(type(result), *result))
