"""Write docs/reference.md from the command line's definitions and the Python docstrings."""

import inspect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import Any

import typer

import authorless
from authorless.cli.app import app
from authorless.settings import STAGES

PAGE = Path(__file__).with_suffix(".md")
SHARED = {setting.name: (stage.__doc__, setting) for stage in STAGES for setting in fields(stage)}
GROUPS = [stage.__doc__ for stage in STAGES]


def first_paragraph(text: str | None) -> str:
    return " ".join(inspect.cleandoc(text or "").split("\n\n")[0].split())


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *([cell.replace("|", "\\|") for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def option_row(option: Any) -> list[str]:
    names = (
        option.opts + option.secondary_opts if option.param_type_name == "option" else [option.metavar or option.name]
    )
    default = (
        "required"
        if option.required
        else ""
        if option.default is None or option.default is False
        else f"`{option.default}`"
    )
    return [", ".join(f"`{name}`" for name in names), default, option.help or ""]


def command_line() -> Iterator[str]:
    groups: dict[str, dict[str, list[str]]] = defaultdict(dict)
    yield "## Commands"
    for name, command in typer.main.get_command(app).commands.items():
        own, taken = [], defaultdict(list)
        for option in command.params:
            if (group := option.rich_help_panel) in GROUPS:
                groups[group].setdefault(option.name, option_row(option))
                taken[group].append(option.name)
            elif option.name != "quiet":
                own.append(option_row(option))
        yield f"### `{name}`\n\n{first_paragraph(command.help)}\n\n{table(['Argument', 'Default', 'Meaning'], own)}"
        if taken:
            yield f"Also: {'; '.join(shared_options(group, names) for group, names in taken.items())}."
    yield "## Shared options"
    for group in GROUPS:
        yield f"### {group}\n\n{table(['Option', 'Default', 'Meaning'], list(groups[group].values()))}"


def shared_options(group: str, names: list[str]) -> str:
    whole = [
        name for name, (stage, setting) in SHARED.items() if stage == group and not setting.metadata["python_only"]
    ]
    if len(names) < len(whole):
        return ", ".join(f"`--{name.replace('_', '-')}`" for name in names)
    return f"[{group.lower()}](#{group.lower()})"


def member_row(name: str, member: Any) -> list[str]:
    if inspect.isfunction(member):
        own = [p for p in inspect.signature(member).parameters.values() if p.name not in ("self", "settings", *SHARED)]
        shown = [p.replace(annotation=p.empty) for p in own]
        more = len(own) < len(inspect.signature(member).parameters.keys() - {"self"})
        name += str(inspect.Signature(shown)).removesuffix(")") + (", …" if more and own else "…" * more) + ")"
    return [f"`{name}`", first_paragraph(member.__doc__)]


def python() -> Iterator[str]:
    yield "## Python"
    yield "`…` stands for the command's options, spelled with underscores, and `settings=`. Python has three more:"
    only = [[f"`{name}`", s.metadata["help"]] for name, (_, s) in SHARED.items() if s.metadata["python_only"]]
    yield table(["Option", "Meaning"], only)
    names = sorted({*authorless.__all__, "Subsampler", "TopicModel", "open"}, key=str.swapcase)
    yield table(["`authorless.`", "Is"], [member_row(name, getattr(authorless, name)) for name in names])
    members = inspect.getmembers(authorless.Model, lambda m: callable(m) or isinstance(m, property | cached_property))
    yield table(["`Model.`", "Is"], [member_row(name, m) for name, m in members if name[0] != "_"])


def reference() -> str:
    opening = (
        "# Reference\n\nWritten by `docs/reference.py`. Every command takes `--quiet` and `--help`. A user's mistake "
        "exits with status 2.\n`authorless --install-completion` sets up completion in your shell."
    )
    return "\n\n".join([opening, *command_line(), *python()]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
