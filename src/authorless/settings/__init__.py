"""One frozen settings object for each stage. Nothing here imports a numerical library."""

import difflib
import functools
import inspect
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self, TypeVar

from authorless.runtime.errors import UserError
from authorless.settings.compute import ComputeSettings
from authorless.settings.options import StageSettings
from authorless.settings.prepare import PrepareSettings
from authorless.settings.read import ReadSettings
from authorless.settings.train import TrainSettings
from authorless.settings.treat import TreatSettings

__all__ = ["STAGES", "ComputeSettings", "PrepareSettings", "ReadSettings", "Settings", "TrainSettings", "TreatSettings"]

Result = TypeVar("Result")
STAGES = (ReadSettings, PrepareSettings, TreatSettings, TrainSettings, ComputeSettings)


@dataclass(frozen=True)
class Settings:
    """The settings of every stage.

    >>> Settings().changed(topics=100).train.topics
    100
    """

    read: ReadSettings = field(default_factory=ReadSettings)
    prepare: PrepareSettings = field(default_factory=PrepareSettings)
    treat: TreatSettings = field(default_factory=TreatSettings)
    train: TrainSettings = field(default_factory=TrainSettings)
    compute: ComputeSettings = field(default_factory=ComputeSettings)

    def changed(self, **options: Any) -> Self:
        """A copy with some options, named as on the command line, set to new values."""
        _refuse_unknown(options, option_names(*STAGES))
        stages = {}
        for name, stage in vars(self).items():
            stages[name] = replace(stage, **{key: options[key] for key in option_names(type(stage)) if key in options})
        return type(self)(**stages)

    def stored(self) -> dict[str, Any]:
        """The options that decide the result, as JSON values. `Settings().changed(**stored)` restores them."""
        return {
            setting.name: _as_json(getattr(stage, setting.name))
            for stage in (self.read, self.prepare, self.treat, self.train)
            for setting in fields(stage)
            if not setting.metadata["python_only"]
        }


def _as_json(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, list | tuple | set | frozenset):
        return [str(item) for item in (sorted(value) if isinstance(value, set | frozenset) else value)]
    return value if isinstance(value, str | int | float | None) else f"<{type(value).__name__}>"


def option_names(*groups: type[StageSettings] | str) -> list[str]:
    """The names of the options in some stages. A string stands for the one option of that name."""
    return [
        name for group in groups for name in ([group] if isinstance(group, str) else (f.name for f in fields(group)))
    ]


def _refuse_unknown(options: Mapping[str, Any], known: list[str]) -> None:
    for name in options.keys() - set(known):
        close = difflib.get_close_matches(name, known, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"The options are: {', '.join(known)}."
        raise UserError(f"There is no option {name!r} here. {hint}")


def takes(*groups: type[StageSettings] | str) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """Let a function with a keyword `settings` be called with the options of some stages, one by one.

    The function runs on the workers that the options name, and its signature and docstring list the options.
    """
    names = option_names(*groups)
    declared = {setting.name: setting for stage in STAGES for setting in fields(stage)}

    def decorate(function: Callable[..., Result]) -> Callable[..., Result]:
        signature = inspect.signature(function)
        own = {name: parameter for name, parameter in signature.parameters.items() if name != "settings"}
        shared = [name for name in names if name not in own]

        @functools.wraps(function)
        def call(*arguments: Any, **options: Any) -> Result:
            from authorless.runtime import parallel

            _refuse_unknown(options, [*own, *shared])
            settings = Settings().changed(**{name: options.pop(name) for name in shared if name in options})
            with parallel.using(settings.compute):
                return function(*arguments, settings=settings, **options)

        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=declared[name].default) for name in shared
        ]
        vars(call)["__signature__"] = signature.replace(parameters=[*own.values(), *added])
        lines = "".join(f"\n    {name}: {declared[name].metadata['help']}" for name in shared)
        call.__doc__ = f"{inspect.getdoc(function)}\n\nOptions:{lines}"
        return call

    return decorate
