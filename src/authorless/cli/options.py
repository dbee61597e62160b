"""Turn the stages' settings into command-line options."""

import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import Field, fields
from pathlib import Path
from typing import Annotated, Any, get_origin

import typer

from authorless.settings import STAGES, option_names
from authorless.settings.options import StageSettings, flag, kinds

Inputs = Annotated[list[Path], typer.Argument(help="Files, folders, archives or glob patterns.", metavar="INPUT")]
Run = Annotated[Path, typer.Argument(help="A run folder.", metavar="RUN")]
Output = Annotated[Path, typer.Option("--output", "-o", help="Where to write.", metavar="PATH")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an earlier output of this command.")]
_Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Print nothing but errors.")]


def one_of(names: Sequence[str], metavar: str) -> Any:
    """An argument that the shell completes. The Python function checks it, so that both give the same message."""
    return typer.Argument(help=f"One of: {', '.join(names)}.", metavar=metavar, autocompletion=lambda: names)


def _parameter(setting: Field[Any], panel: str | None) -> inspect.Parameter:
    kind, default, names = kinds(setting)[0], setting.default, flag(setting.name)
    if get_origin(kind) is tuple:
        kind, default = list[str], None
    elif setting.name in ("stoplist", "keep"):
        kind = list[Path]  # as paths, so that they are not taken for words
    elif kind is Any:
        kind = str
    elif kind is bool and default:
        names = f"{names}/--no-{names[2:]}"
    details = typer.Option(
        names, help=setting.metadata["help"], metavar=setting.metadata["metavar"], rich_help_panel=panel
    )
    annotation = Annotated[kind | None if default is None else kind, details]  # type: ignore[valid-type]
    return inspect.Parameter(setting.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def with_options(*groups: type[StageSettings] | str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command that ends in `**options` a flag for each option of some stages, and `--quiet`.

    A string stands for the one option of that name. Progress is shown while the command runs.
    """
    names = option_names(*groups)

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        own = {n: p for n, p in inspect.signature(command).parameters.items() if p.kind is not p.VAR_KEYWORD}
        added = [
            _parameter(setting, stage.__doc__)
            for stage in STAGES
            for setting in fields(stage)
            if setting.name in names and setting.name not in own and not setting.metadata["python_only"]
        ]
        added.append(inspect.Parameter("quiet", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=_Quiet))

        @functools.wraps(command)
        def run(quiet: bool, **options: Any) -> None:
            from authorless.cli.output import console
            from authorless.runtime import progress

            console.quiet = quiet
            with progress.shown(not quiet):
                command(**options)

        vars(run)["__signature__"] = inspect.Signature([*own.values(), *added])
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in [*own.values(), *added]}
        return run

    return decorate
