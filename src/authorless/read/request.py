"""What it takes to read any file of the input."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from authorless.read import names
from authorless.settings import ReadSettings


@dataclass(frozen=True, kw_only=True)
class Request(ReadSettings):
    """The user's settings, and what the caller and the metadata add to them.

    Attributes:
        pretokenized: leave the text exactly as it is.
        joined: the columns that the metadata will add.
        like: earlier settings, whose column names apply where the user gave none and a table has them.
    """

    pretokenized: bool = False
    joined: tuple[str, ...] = ()
    like: Any = None

    @classmethod
    def of(cls, settings: ReadSettings, **more: Any) -> "Request":
        """The request with these settings."""
        return cls(**{field.name: getattr(settings, field.name) for field in fields(ReadSettings)}, **more)

    def for_columns(self, columns: Sequence[str]) -> "Request":
        """The request with those of the names in `like` that a table has."""
        if self.like is None:
            return self
        known = [*columns, *self.joined]
        given = {role: getattr(self.like, role) for role in ("text", "id", "time") if getattr(self, role) is None}
        request = replace(self, **{role: name for role, name in given.items() if name and names.chosen(known, name)})
        known += names.DERIVED if request.time or names.find(known, *names.TIME) else ()
        sources = tuple(name for name in self.like.source if names.chosen(known, name))
        if self.source or self.sources is not None or sources[:1] != self.like.source[:1]:
            return request
        return replace(request, source=sources)

    def text_column(self, columns: Sequence[str]) -> str:
        """The column of a table that holds the text."""
        return names.text_column(columns, self.for_columns(columns).text)

    def header_names(self) -> set[str]:
        """The names by which the header of a table of documents is known."""
        given = [name for each in (self, self.like) if each for name in (each.text, each.id, each.time, *each.source)]
        return {names.key(name) for name in (*names.COMMON, *given) if name}
