"""The error for a user's mistake, and the pieces its messages are made of."""

from collections.abc import Iterable
from importlib import import_module
from types import ModuleType

from authorless.runtime.terminal import plain


class UserError(ValueError):
    """A mistake that the user can mend. Its message gives the value, the cause and the fix.

    The command line prints it without a traceback and exits with status 2.
    """

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows in place of the traceback."""
        return [plain(line) for line in (f"{type(self).__name__}: {self}", *getattr(self, "__notes__", ()))]


class MissingExtraError(UserError, ImportError):
    """An optional part of the package is not installed."""


def listing(names: Iterable[object], most: int = 10) -> str:
    """Quote a few names for a message, and count the rest.

    >>> listing("abc", most=2)
    "'a', 'b' and 1 more"
    """
    quoted = [repr(str(name)) for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional library, or say how to install the extra that brings it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"{purpose} needs the '{extra}' extra ({error}). "
            f'Install it from the project\'s folder with: pip install ".[{extra}]"'
        ) from error
