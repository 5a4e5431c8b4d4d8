"""Rows from tables: CSV, TSV, Excel workbooks and Parquet."""

import csv
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any, TextIO

from activelearn.formats import limits
from activelearn.formats.fields import USUAL_COLUMNS
from activelearn.formats.json_rows import TOO_LONG, bounded_lines
from activelearn.formats.rows import BadLine, Fault, Row, column_name

SEPARATORS = ",;\t|"
ROWS_ABOVE_HEADER = 50
KNOWN_COLUMNS = {"answer", "solution", "completions"}.union(*USUAL_COLUMNS.values())
UNPACKS_TOO_FAR = f"it unpacks to more than {limits.UNPACKED_BYTES // limits.MEGABYTE:,} MB at once"

Cells = tuple[str, Sequence[Any]]
Warn = Callable[[str], None]

csv.field_size_limit(limits.LINE_CHARACTERS)


def csv_rows(text: TextIO, problem_columns: Collection[str]) -> Iterator[Row | BadLine]:
    lines = _csv_lines(text)
    head = list(islice(lines, ROWS_ABOVE_HEADER))
    words = [re.split(f"[{SEPARATORS}]", line) for line in head]
    above = _header_index(words, problem_columns)
    cells = _csv_cells(chain(head[above:], lines), _separator("".join(head[above : above + 1])), above)
    return _named(cells)


def _csv_lines(text: TextIO) -> Iterator[str]:
    for number, line in enumerate(bounded_lines(text), 1):
        if line is None:
            raise Fault(f"line {number}: {TOO_LONG}")
        yield line


def _separator(header: str) -> str:
    # Only the header is shown to the sniffer: commas and bars in math mislead it on whole files.
    if not set(header).intersection(SEPARATORS):
        return ""
    try:
        return csv.Sniffer().sniff(header, SEPARATORS).delimiter
    except csv.Error:
        raise Fault("its header shows no one separator. Save it as CSV with commas") from None


def _csv_cells(lines: Iterator[str], separator: str, above: int) -> Iterator[Cells | BadLine]:
    # In a table of one column a comma is text, whether or not the cell is quoted.
    reader = csv.reader(lines, delimiter=separator or "\x1f", skipinitialspace=True, strict=True)
    width = 0
    while True:
        first = above + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            last = above + reader.line_num
            place = f"line {first}" if last == first else f"lines {first} to {last}"
            yield BadLine(place, "a quotation mark is not closed, or not doubled inside a cell")
            continue
        width = width or len(cells)
        if not all(map(_is_empty, cells[width:])):
            cause = f"it has {len(cells)} cells under {width} names. Quote a cell that holds the separator"
            yield BadLine(f"line {first}", cause)
        elif cells != ["```"]:  # the end of a table copied from a chat
            yield f"line {first}", cells


def xlsx_rows(file: IO[bytes], problem_columns: Collection[str], warn: Warn) -> Iterator[Row | BadLine]:
    """Read every visible sheet that has a problem column, or else the first."""
    import openpyxl  # slow to load, and rarely needed

    parts = zipfile.ZipFile(file).infolist()
    if not any(part.filename.startswith("xl/") for part in parts):
        raise Fault("it is a zip archive, not an Excel workbook. Unpack it, or save it as .xlsx or CSV")
    packed, unpacked = sum(one.compress_size for one in parts), sum(one.file_size for one in parts)
    if unpacked > limits.UNPACKED_BYTES or limits.is_over_compressed(packed, unpacked):
        raise Fault(f"{UNPACKS_TOO_FAR}, or to {limits.COMPRESSION_RATIO} times its size. Save it as CSV")
    book = openpyxl.load_workbook(file, read_only=True, data_only=True)
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    heads = [[cells for _, cells in islice(_sheet_cells(one, ""), ROWS_ABOVE_HEADER)] for one in sheets]
    wanted = [any(_names(cells).intersection(problem_columns) for cells in head) for head in heads]
    for number, (sheet, head) in enumerate(zip(sheets, heads, strict=True)):
        if wanted[number] or (number == 0 and not any(wanted)):
            cells = _sheet_cells(sheet, f'sheet "{sheet.title}" ' if len(sheets) > 1 else "")
            yield from _named(islice(cells, _header_index(head, problem_columns), None))
        elif any(map(any, head)):
            warn(f'The sheet "{sheet.title}" has no column of problems, and was left out.')


def _sheet_cells(sheet: Any, prefix: str) -> Iterator[Cells]:
    from openpyxl.utils.escape import unescape

    def shown(cell: Any) -> Any:
        if isinstance(cell.value, str):
            return unescape(cell.value).replace("\r\n", "\n")
        if type(cell.value) in (int, float) and "%" in cell.number_format:
            return f"{cell.value * 100:.12g}%"
        return cell.value

    sheet.reset_dimensions()  # some programs write a wrong size, which would hide rows
    for number, cells in enumerate(sheet.iter_rows(), 1):
        yield f"{prefix}row {number}", [shown(cell) for cell in cells]


def parquet_rows(file: IO[bytes], report: Callable[[float], None]) -> Iterator[Row]:
    from pyarrow.parquet import ParquetFile  # slow to load, and rarely needed

    table = ParquetFile(file, buffer_size=limits.MEGABYTE, pre_buffer=False)
    groups = [table.metadata.row_group(index) for index in range(table.num_row_groups)]
    if any(group.total_byte_size > limits.UNPACKED_BYTES for group in groups):
        raise Fault(f"{UNPACKS_TOO_FAR}. Write it with smaller row groups")
    number = 0
    for batch in table.iter_batches(batch_size=32):
        for values in batch.to_pylist():
            number += 1
            yield Row(f"row {number}", values)
        report(number / table.metadata.num_rows)


def _names(cells: Sequence[Any]) -> set[str]:
    return {column_name(str(cell)[: limits.NAME_CHARACTERS]) for cell in cells if not _is_empty(cell)}


def _header_index(head: Sequence[Sequence[Any]], problem_columns: Collection[str]) -> int:
    """Find the header under any title: it names the problem's column, and the most others that are known."""

    def rank(cells: Sequence[Any]) -> tuple[bool, int, bool]:
        names = _names(cells)
        return not names.isdisjoint(problem_columns), len(names & KNOWN_COLUMNS), len(names) > 1

    return head.index(max(head, key=rank)) if head else 0


def _named(table: Iterator[Cells | BadLine]) -> Iterator[Row | BadLine]:
    """Give each row's cells the names in the first row."""
    header: Sequence[Any] | None = None
    for item in table:
        if isinstance(item, BadLine):
            yield item
            continue
        place, cells = item
        if all(map(_is_empty, cells)) or cells == header:
            continue
        if header is None:
            header, names = cells, _distinct_names(cells)
        else:
            values = zip(names, chain(cells, [None] * len(names)), strict=False)
            yield Row(place, {name: None if _is_empty(cell) else cell for name, cell in values if name})


def _distinct_names(header: Sequence[Any]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for cell in header:
        name = "" if _is_empty(cell) else str(cell).strip()
        seen[column_name(name)] += 1
        count = seen[column_name(name)]
        names.append(f"{name} {count}" if name and count > 1 else name)
    return names


def _is_empty(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())
