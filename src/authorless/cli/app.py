"""The `authorless` program: its commands, and how it ends on a mistake."""

import atexit
import errno
import gc
import io
import sys
from collections import Counter
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand, TyperGroup

from authorless import __version__
from authorless.cli import analysing, editing, exchanging, fitting, reporting, studying
from authorless.cli.interrupts import answering
from authorless.runtime.errors import UserError
from authorless.runtime.terminal import plain

COMMANDS = {
    "Make a model": (fitting.demo, fitting.fit, fitting.check, fitting.resume),
    "Read it": (reporting.open, reporting.report, reporting.figure, analysing.passages, analysing.effects),
    "Change and test it": (editing.edit, studying.compare, studying.study),
    "Other texts and tools": (exchanging.infer, exchanging.audit, exchanging.export, exchanging.subsample),
}


class _BareFlags:
    """Typer's help shows `<bool>` after a flag, as if it took a value."""

    def get_params(self, context: Any) -> list[Any]:
        parameters = super().get_params(context)  # type: ignore[misc]
        for parameter in parameters:
            if getattr(parameter, "is_flag", False):
                parameter.metavar = ""
        return list(parameters)


class _Program(_BareFlags, TyperGroup):
    pass


class _Command(_BareFlags, TyperCommand):
    def parse_args(self, context: Any, arguments: list[str]) -> list[str]:
        """Refuse an option that is given twice but takes one value. Typer would ignore the first."""
        if not context.resilient_parsing:
            for given, times in Counter(self.make_parser(context).parse_args(list(arguments))[2]).items():
                if times > 1 and not given.multiple and not getattr(given, "is_flag", False):
                    raise UserError(f"{given.opts[0]} is given {times} times, but takes one value. Give it once.")
        return super().parse_args(context, arguments)


app = typer.Typer(
    cls=_Program,
    help="Topic models that find themes across sources, not who wrote what.",
    epilog="Start with: authorless demo",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for panel, commands in COMMANDS.items():
    for command in commands:
        app.command(command.__name__, cls=_Command, rich_help_panel=panel)(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"authorless {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run the command line. A user's mistake exits with status 2."""
    atexit.register(gc.freeze)  # Python would spend a third of a second, as it ends, collecting Numba's objects
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as standard error is, for letters that its encoding lacks
    try:
        with answering():
            app(prog_name="authorless")
    except UserError as error:
        _stop(f"Error: {error}", error, 2)
    except (OSError, MemoryError) as error:
        _stop(f"Error: {_failure(error)}", error, 1)


def _failure(error: OSError | MemoryError) -> str:
    if isinstance(error, MemoryError) or error.errno == errno.ENOMEM:
        return "the machine ran out of memory. Use fewer --topics, a higher --min-docs, or a larger machine."
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        # Only files in the temporary folder are written without a name.
        place = repr(error.filename) if error.filename else "the temporary folder, which TMPDIR can move"
        return f"there is no room in {place} ({error.strerror}). Free some space."
    return str(error)


def _stop(message: str, error: BaseException, status: int) -> NoReturn:
    print(plain("\n".join([message, *getattr(error, "__notes__", ())])), file=sys.stderr)
    sys.exit(status)
