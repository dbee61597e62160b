"""What an option is: a default, a line of help and a range, written once for Python and the command line."""

import math
import numbers
import os
import types
from dataclasses import Field, dataclass, field, fields
from typing import Any, Literal, Union, get_args, get_origin

from authorless.runtime.errors import UserError, listing


def option(
    default: Any,
    help: str,
    *,
    metavar: str | None = None,
    least: float | None = None,
    most: float | None = None,
    python_only: bool = False,
) -> Any:
    """Declare a field of a stage's settings. A `python_only` one has no flag, and is not stored with a run."""
    details = {"help": help, "metavar": metavar, "least": least, "most": most, "python_only": python_only}
    return field(default=default, metadata=details)


def flag(name: str) -> str:
    """The command line's spelling of an option."""
    return "--" + name.replace("_", "-")


def kinds(setting: Field[Any]) -> tuple[Any, ...]:
    """The types that a field accepts."""
    return get_args(setting.type) if get_origin(setting.type) in (Union, types.UnionType) else (setting.type,)


@dataclass(frozen=True, kw_only=True)
class StageSettings:
    """The settings of one stage. Values are checked when it is made, so a mistake shows before any long work."""

    def __post_init__(self) -> None:
        for setting in fields(self):
            object.__setattr__(self, setting.name, _checked(setting, getattr(self, setting.name)))


def _checked(setting: Field[Any], value: Any) -> Any:
    kind, *others = kinds(setting)
    if kind is Any or (value is None and type(None) in others):
        return value
    mistake = f"{flag(setting.name)} is {value!r}, but it must be"
    if get_origin(kind) is tuple:
        several = [] if value is None else [value] if isinstance(value, str | os.PathLike | int) else value
        return tuple(str(item) for item in several)
    if get_origin(kind) is Literal:
        if value not in get_args(kind):
            raise UserError(f"{mistake} one of {listing(get_args(kind))}.")
        return value
    if kind is str:
        if not isinstance(value, str | os.PathLike):
            raise UserError(f"{mistake} text.")
        return os.fspath(value)
    if kind is bool:
        if value not in (True, False):
            raise UserError(f"{mistake} True or False.")
        return bool(value)
    return _checked_number(setting, kind, value, mistake)


def _checked_number(setting: Field[Any], kind: type, value: Any, mistake: str) -> Any:
    least, most = setting.metadata["least"], setting.metadata["most"]
    right_kind = isinstance(value, numbers.Integral if kind is int else numbers.Real) and not isinstance(value, bool)
    if right_kind and math.isfinite(value) and (least is None or value >= least) and (most is None or value <= most):
        return kind(value)
    bounds = " and ".join(f"at {word} {n:,}" for word, n in (("least", least), ("most", most)) if n is not None)
    raise UserError(f"{mistake} a {'whole ' * (kind is int)}number{', ' * bool(bounds)}{bounds}.")
