"""Turn whatever the user has into a stream of documents."""

import bz2
import gzip
import io
import lzma
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from authorless.data.batch import Batch, Catalogue, Reading
from authorless.errors import UserError, listing
from authorless.settings import ReadSettings


def read(inputs: Any, settings: ReadSettings, *, vocabulary: Any = None, pretokenized: bool = False) -> Reading:
    """Open the inputs as a stream of documents."""
    given = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    if settings.sources is not None or any(isinstance(x, str) and " " in x and not os.path.exists(x) for x in given):
        return _Stream([pl.DataFrame({"text": given, "source": settings.sources, "id": settings.ids})], settings)
    for path in given:
        if not Path(path).exists():
            raise UserError(f"There is no file or folder {str(path)!r}. Check the spelling.")
    return _Stream((_table(Path(path)) for path in given), settings)


def _table(path: Path) -> pl.DataFrame:
    if path.is_dir():
        files = [(f.relative_to(path), f.read_text("utf-8")) for f in sorted(path.rglob("*.txt"))]
        return pl.DataFrame([{"id": f.as_posix(), "source": Path(f.parts[0]).stem, "text": t} for f, t in files])
    opener: Any = {".xz": lzma.open, ".gz": gzip.open, ".bz2": bz2.open}.get(path.suffix, open)
    with opener(path, "rb") as file:
        data = file.read()
    if ".jsonl" in path.suffixes:
        return pl.read_ndjson(io.BytesIO(data))
    if ".tsv" in path.suffixes:
        header = b"text" in data.split(b"\n", 1)[0].strip().split(b"\t")
        names = None if header else ["id", "source", "text"]
        return pl.read_csv(data, separator="\t", quote_char=None, has_header=header, new_columns=names, infer_schema=False)
    return pl.read_csv(data, infer_schema=False)


class _Stream:
    def __init__(self, tables: Any, settings: ReadSettings) -> None:
        self.tables, self.settings, self.seen = tables, settings, list[pl.DataFrame]()

    def __iter__(self) -> Iterator[Batch]:
        for table in self.tables:
            named = [c for c in table.columns if c in (self.settings.source or ("source", "author", "speaker", "court"))]
            if "text" not in table.columns:
                raise UserError(f"No text column among {listing(table.columns)}. Name it with --text.")
            first = sum(map(len, self.seen))
            number = pl.int_range(first + 1, first + 1 + pl.len()).cast(pl.String)
            table = table.with_columns(
                id=pl.coalesce(pl.col("id").cast(pl.String), number) if "id" in table.columns else number,
                source=(pl.col(named[0]) if named else pl.lit(None)).cast(pl.String),
            )
            for part in table.iter_slices(max(1, int(len(table) * 4e6 / max(1, table.estimated_size())))):
                self.seen.append(part.select("id", "source", pl.exclude("id", "source", "text", *named[:1])))
                yield Batch(self.seen[-1], text=part["text"].fill_null(""))

    def catalogue(self) -> Catalogue:
        documents = pl.concat(self.seen, how="diagonal_relaxed")
        return Catalogue(documents, columns=tuple(documents.columns))
