"""How large input may be. Each limit is far above real use, and is there to refuse a broken or hostile file early."""

from authorless.runtime.errors import UserError

BATCH_BYTES = 4 << 20  # not a limit: how much text is handed on at a time

DOCUMENT_BYTES = 256 << 20  # one document, or one file that has to be read whole
NESTING = 32  # fields inside fields, in JSON
COLUMNS = 2_000
CELLS = 50_000_000  # of a sheet, or of a few megabytes of a table, empty ones included
ARCHIVE_DEPTH = 3  # archives inside archives
EXPANSION = 200  # compressed text grows 3 to 20 times
PARQUET_EXPANSION = 2_000  # a repeated value takes next to no room there
FREE_EXPANSION_BYTES = 64 << 20  # so that a small, repetitive file is never refused
FREE_MARKUP_BYTES = 16 << 20  # the same for DOCX, ODT and EPUB, whose XML takes far more memory than text
PDF_MEMORY_BYTES = 512 << 20  # for reading one PDF, beyond twice its size


class BadFileError(UserError):
    """A file that cannot be read. The message says why; whoever asked for the file adds its name."""


class NoTextError(BadFileError):
    """A sound file that holds no documents, such as a table of metadata."""


def check_document(size: int) -> None:
    """Refuse a document that is too large to hold."""
    if size > DOCUMENT_BYTES:
        raise BadFileError(
            f"it holds a document, or a part that must be read at once, of over {DOCUMENT_BYTES >> 20} MB. "
            "Split it, or save its documents as the rows of a CSV or JSON Lines file."
        )


def doubled(size: int) -> int:
    """How far to let an unfinished record grow before looking for its end again; or a refusal, past the limit.

    It must double, so that a long one is not searched over and over, but need only just pass the limit.
    """
    check_document(size)
    return min(2 * size, DOCUMENT_BYTES + 1)


def check_columns(count: int, what: str = "it") -> None:
    """Refuse a table that is too wide to be a list of documents."""
    if count > COLUMNS:
        raise BadFileError(f"{what} has {count:,} columns, and the limit is {COLUMNS:,}. Keep only what you need.")


def check_cells(rows: int, columns: int) -> None:
    """Refuse a table that is nearly all empty cells, each of which takes memory."""
    if rows * columns > CELLS:
        raise BadFileError(
            f"a part of it spans {rows:,} rows and {columns:,} columns, and the limit is {CELLS:,} cells. "
            "Delete the stray cells far from the table, and the columns that you do not need."
        )


def check_expansion(unpacked: int, packed: int, free: int = FREE_EXPANSION_BYTES, most: int = EXPANSION) -> None:
    """Refuse a decompression bomb."""
    if unpacked > free + most * packed:
        raise BadFileError(
            f"{packed:,} of its bytes unpack to at least {unpacked:,}, more than {most:,} times as many, which real "
            "text never does. If you trust it, unpack it first, or save it as CSV."
        )
