"""Putting a page into one file that needs no network, and in which only our own scripts can run."""

import base64
import hashlib
import re
from collections.abc import Sequence
from importlib import resources
from typing import Any

import jinja2
import msgspec
import polars as pl
from markupsafe import Markup

from authorless import __version__
from authorless.reports.assets import vega
from authorless.reports.theme import DARK, LIGHT
from authorless.runtime.wording import cell, spoken

templates = jinja2.Environment(
    loader=jinja2.PackageLoader("authorless.reports"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def as_json(value: Any) -> bytes:
    """JSON, in which an array is a list, a table a list of its rows, and NaN is null."""
    return msgspec.json.encode(value, enc_hook=lambda v: v.to_dicts() if isinstance(v, pl.DataFrame) else v.tolist())


def _in_script(value: Any) -> Markup:
    """JSON for a script element, which no `<` may end early."""
    return Markup(as_json(value).replace(b"<", rb"\u003c").decode())


templates.filters |= {"cell": cell, "spoken": spoken, "json": _in_script}


def _joined(modules: Sequence[str]) -> str:
    """Our JavaScript modules as one. They share a scope there, so their imports of each other go."""
    folder = resources.files("authorless.reports") / "scripts"
    text = "\n".join((folder / f"{name}.js").read_text("utf-8") for name in modules)
    return re.sub(r"^import [^;]*;\n", "", text, flags=re.MULTILINE)


def render(template: str, modules: Sequence[str], served: bool = False, **values: Any) -> str:
    """Fill a template that extends `base.html`, with some of our scripts in the order in which they must run.

    A page that is `served` may ask its own server for data.
    """
    scripts = vega(), _joined(modules)
    digests = (base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts)
    allowed = " ".join(f"'sha256-{digest}'" for digest in digests)
    return templates.get_template(template).render(
        policy=f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; img-src data:; "
        f"""base-uri 'none'; form-action 'none'{"; connect-src 'self'" * served}""",
        served=served,
        scripts=map(Markup, scripts),
        themes={"light": LIGHT, "dark": DARK},
        version=__version__,
        **values,
    )
