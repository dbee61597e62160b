"""The data files of Stata and SPSS."""

from io import BytesIO

from authorless.read import limits
from authorless.read.files import File
from authorless.read.limits import BadFileError
from authorless.read.reader import Contents, Request, Rows
from authorless.read.values import table_of_columns

_FIRST_ROWS = 100  # which show how much room a row takes


def read(file: File, request: Request) -> Contents:
    """The rows, with each code replaced by its label."""
    try:
        import pyreadstat
    except ImportError as error:
        raise BadFileError("Stata's and SPSS's files need an extra: pip install 'authorless[stata]'.") from error

    content, parse = file.whole(), pyreadstat.read_dta if file.suffix == ".dta" else pyreadstat.read_sav
    try:
        top, about = parse(BytesIO(content), row_limit=_FIRST_ROWS, output_format="dict")
        count = parse(BytesIO(content), metadataonly=True, output_format="dict")[1].number_rows or 0
        limits.check_columns(len(top))
        limits.check_cells(count, len(top))
        size = sum(len(str(value)) for values in top.values() for value in values) * count // _FIRST_ROWS
        limits.check_expansion(size, file.size, most=limits.PARQUET_EXPANSION)
        columns, _ = parse(BytesIO(content), output_format="dict")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError, LookupError) as error:
        raise BadFileError(f"it is damaged, or not Stata's or SPSS's ({error}).") from error
    for name, labels in about.variable_value_labels.items():
        columns[name] = [labels.get(code, code) for code in columns[name]]
    yield Rows(table_of_columns(columns.items()))
