"""Topic models that find themes across sources, not who wrote what.

Names are imported on first use, so that `authorless --help` loads no numerical library.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_COMMANDS = "audit check compare demo edit export fit infer report resume study subsample".split()
_HOMES = {name: f"commands.{name}" for name in _COMMANDS} | {"Model": "model", "load": "model", "UserError": "errors"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'authorless' has no attribute {name!r}")
    return getattr(import_module(f"authorless.{_HOMES[name]}"), name)
