"""One frozen settings object for each stage. Nothing here imports a numerical library."""

import difflib
import functools
import inspect
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self, TypeVar, cast

from authorless.runtime import parallel
from authorless.runtime.errors import UserError
from authorless.settings.compute import ComputeSettings
from authorless.settings.options import StageSettings
from authorless.settings.prepare import PrepareSettings
from authorless.settings.read import ReadSettings
from authorless.settings.train import TrainSettings
from authorless.settings.treat import TreatSettings

__all__ = ["STAGES", "ComputeSettings", "PrepareSettings", "ReadSettings", "Settings", "TrainSettings", "TreatSettings"]

Function = TypeVar("Function", bound=Callable[..., Any])
STAGES = (ReadSettings, PrepareSettings, TreatSettings, TrainSettings, ComputeSettings)
OF_ROWS = "sources", "ids"  # these describe one input, and would be wrong for any other
DECLARED = {setting.name: setting for stage in STAGES for setting in fields(stage)}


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
        refuse_unknown(options, option_names(*STAGES))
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


DEFAULTS = Settings()


def _as_json(value: Any) -> Any:
    if isinstance(value, dict) and all(isinstance(words, list) for words in value.values()):  # keywords
        return {str(label): _as_json(words) for label, words in value.items()}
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


def refuse_unknown(options: Mapping[str, Any], known: list[str]) -> None:
    """Raise an error, with the nearest name, for an option that is not known."""
    for name in options.keys() - set(known):
        close = difflib.get_close_matches(name, known, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"The options are: {', '.join(known)}."
        raise UserError(f"There is no option {name!r} here. {hint}")


def parameters(*groups: type[StageSettings] | str) -> list[inspect.Parameter]:
    """The options of some stages, as keywords of a function."""
    return [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=DECLARED[name].default)
        for name in option_names(*groups)
    ]


def takes(*groups: type[StageSettings] | str) -> Callable[[Function], Function]:
    """Let a function with a keyword `settings` be called with the options of some stages, one by one.

    They are laid over `settings`, so the function's own `**options` stays empty: it is there for type checkers, and
    `tools/signatures.py` writes its type. The function runs on the workers that the options name, and its signature
    and docstring list the options.
    """

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        own = {name: given for name, given in signature.parameters.items() if given.kind is not given.VAR_KEYWORD}
        shared = {option.name: option for option in parameters(*groups) if option.name not in own}

        @functools.wraps(function)
        def call(*arguments: Any, settings: Settings = DEFAULTS, **options: Any) -> Any:
            refuse_unknown(options, [*own, *shared])
            if not isinstance(settings, Settings):
                raise UserError(f"settings= is a {type(settings).__name__}. Give a model's `settings`, or options.")
            earlier = {name: value for stage in vars(settings).values() for name, value in vars(stage).items()}
            earlier |= dict.fromkeys(OF_ROWS)
            chosen = DEFAULTS.changed(**{name: options.pop(name, earlier[name]) for name in shared})
            with parallel.using(chosen.compute):
                return function(*arguments, settings=chosen, **options)

        vars(call)["__signature__"] = signature.replace(parameters=[*own.values(), *shared.values()])
        lines = "".join(f"\n    {name}: {DECLARED[name].metadata['help']}" for name in shared)
        call.__doc__ = f"{inspect.getdoc(function)}\n\nOptions:{lines}"
        return cast(Function, call)

    return decorate
