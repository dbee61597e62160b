"""Write settings/signatures.py, from which type checkers and editors learn each function's options."""

import ast
import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import get_origin

from authorless import settings

PACKAGE = Path(__file__).parents[1] / "src" / "authorless"
MODULE = PACKAGE / "settings" / "signatures.py"
OPENING = '''"""The options of each function, for type checkers and editors.

Written by `tools/signatures.py` from the stages' settings, where each option is declared.
"""

from collections.abc import Iterable
from os import PathLike
from typing import Any, Literal, TypedDict

Text = str | PathLike[str]
'''


def accepted(name: str) -> str:
    """The type that an option takes, which is wider than the one that it is kept as."""
    kind = settings.DECLARED[name].type
    if get_origin(kind) is tuple:
        return "Text | int | Iterable[Text | int] | None"
    spelled = inspect.formatannotation(kind).replace("'", '"')
    if spelled.startswith("Optional["):
        spelled = spelled.removeprefix("Optional[").removesuffix("]") + " | None"
    return spelled


def records() -> Iterator[tuple[str, list[str]]]:
    """For each function under `takes`: the record that its `**options` unpacks, and the options that belong in it."""
    for path in sorted(PACKAGE.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            for call in getattr(node, "decorator_list", ()):
                if ast.unparse(call).startswith("takes("):
                    names = eval(ast.unparse(call), vars(settings) | {"takes": settings.option_names})
                    own = {argument.arg for argument in node.args.args + node.args.kwonlyargs}
                    yield node.args.kwarg.annotation.slice.id, [name for name in names if name not in own]
    yield "TopicModelOptions", [name for name in settings.DECLARED if name not in settings.OF_ROWS]


def source() -> str:
    classes = {
        f"class {record}(TypedDict, total=False):\n" + "".join(f"    {name}: {accepted(name)}\n" for name in names)
        for record, names in records()
    }
    return "\n\n".join([OPENING, *sorted(classes)])


if __name__ == "__main__":
    MODULE.write_text(source(), "utf-8")
