"""What is the same in every report, and takes a second each to make. It is kept in the user's cache folder."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import metadata, resources
from typing import Any

import platformdirs

from authorless import __version__
from authorless.store.files import write_text


def _kept(name: str, make: Callable[[], str]) -> str:
    """A cached text, whose name must change with whatever it depends on. An unwritable cache only costs time."""
    path = platformdirs.user_cache_path("authorless") / name
    with suppress(OSError):
        return path.read_text("utf-8")
    text = make()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_text(path, text)
    return text


@cache
def vega() -> str:
    """Vega, Vega-Lite and Vega-Embed, as one script."""
    import vl_convert

    name = f"vega-{metadata.version('vl-convert-python')}.js"
    return _kept(name, vl_convert.javascript_bundle)  # type: ignore[arg-type]


def _build_figures() -> str:
    from authorless.reports.charts import unchecked
    from authorless.reports.definitions import FIGURES

    return json.dumps({name: unchecked(define) for name, define in FIGURES.items()})


@cache
def run_figures() -> dict[str, Any]:
    """The figures of `definitions` as Vega-Lite. Once they are cached, a run does not even import Altair."""
    digest = hashlib.sha256((resources.files("authorless.reports") / "definitions.py").read_bytes()).hexdigest()
    name = f"figures-{__version__}-{metadata.version('altair')}-{digest[:16]}.json"
    return dict(json.loads(_kept(name, _build_figures)))
