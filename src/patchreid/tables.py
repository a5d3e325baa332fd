"""CSV files: ours, safe to open in a spreadsheet, and the user's, as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from patchreid.errors import PatchreidError

_DELIMITERS = ",;\t"
# Leading apostrophes are matched too, so that text which already looks escaped survives a round trip.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write UTF-8. Text that a spreadsheet would run gets an apostrophe, so pass numbers as numbers."""
    with open(path, "w", encoding="utf-8", newline="") as file:
        plain = csv.writer(file, lineterminator="\n")
        # With this line ending, Python 3.11 leaves a carriage return unquoted, which splits the row.
        quoted = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
        for row in chain([header], rows):
            cells = [_escape(cell) for cell in row]
            has_return = any(isinstance(cell, str) and "\r" in cell for cell in cells)
            (quoted if has_return else plain).writerow(cells)


def read_csv(path: Path, required_columns: Sequence[str]) -> list[dict[str, str]]:
    """Read the rows below the header as trimmed text, keyed by lower-case column name.

    The header is the first row that has every required column, which also settles the delimiter.
    """
    text = _read_text(path)
    required = {column.lower() for column in required_columns}
    for delimiter in _DELIMITERS:
        rows = _split_rows(path, text, delimiter)
        for position, (_, cells) in enumerate(rows):
            header = [cell.lower() for cell in cells]
            if required <= set(header):
                if repeated := sorted(column for column in required if header.count(column) > 1):
                    raise PatchreidError(f"{path} has more than one column called '{repeated[0]}'.")
                return [_record(path, line, header, row) for line, row in rows[position + 1 :]]
    first_line = text.strip().splitlines()[0][:80] if text.strip() else ""
    raise PatchreidError(
        f"{path} needs a header with the columns {', '.join(required_columns)}, separated by commas, "
        f"semicolons or tabs; it starts with {first_line!r}."
    )


def _read_text(path: Path) -> str:
    try:
        return Path(path).read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise PatchreidError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'.") from None
    except OSError as error:
        raise PatchreidError(f"Cannot read {path}: {error.strerror}.") from None


def _split_rows(path: Path, text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    """The line number and cells of each row that is not blank."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise PatchreidError(f"{path}, line {reader.line_num}, is not CSV: {error}.") from None
    return [(line, cells) for line, cells in rows if any(cells)]


def _record(path: Path, line: int, header: list[str], cells: list[str]) -> dict[str, str]:
    if any(cells[len(header) :]):
        raise PatchreidError(
            f"{path}, line {line}, has more cells than the header; put quotes around text with a delimiter."
        )
    padded = cells + [""] * (len(header) - len(cells))
    return {column: _unescape(cell) for column, cell in zip(header, padded, strict=False) if column}


def _escape(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
