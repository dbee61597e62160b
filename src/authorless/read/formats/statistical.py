"""The data files of Stata and SPSS."""

from io import BytesIO

from authorless.read import limits
from authorless.read.files import File
from authorless.read.limits import BadFileError
from authorless.read.reader import Contents, Request, Rows
from authorless.read.values import table_of_columns


def read(file: File, request: Request) -> Contents:
    """The rows, with each code replaced by its label."""
    try:
        import pyreadstat
    except ImportError as error:
        raise BadFileError("Stata's and SPSS's files need an extra: pip install 'authorless[stata]'.") from error

    content, parse = file.whole(), pyreadstat.read_dta if file.suffix == ".dta" else pyreadstat.read_sav
    try:
        _, about = parse(BytesIO(content), metadataonly=True, output_format="dict")
        limits.check_columns(about.number_columns or 0)
        limits.check_cells(about.number_rows or 0, about.number_columns or 0)
        columns, _ = parse(BytesIO(content), output_format="dict")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        raise BadFileError(f"it is damaged, or not Stata's or SPSS's ({error}).") from error
    for name, labels in about.variable_value_labels.items():
        columns[name] = [labels.get(code, code) for code in columns[name]]
    yield Rows(table_of_columns(columns.items()))
