"""The cells of an xlsx, xls or ods workbook, as text."""

import io
import re
from collections.abc import Iterator, Sequence

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetVisibleEnum,
)

from phonology.errors import InputError
from phonology.tables.textfiles import FilePath

MAX_WORKBOOK_BYTES = 50_000_000
MAX_SHEET_CELLS = 20_000_000

_NOTES_SHEET = re.compile(r"read[ _-]?me|notes?|about|info|legend|metadata", re.IGNORECASE)


def is_workbook(content: bytes) -> bool:
    """Whether a file starts as xlsx and ods do, or as xls does, whatever it is called."""
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def workbook_rows(content: bytes, path: FilePath) -> Iterator[tuple[int, list[str]]]:
    """The numbered rows of the one sheet that holds data."""
    sheet = _data_sheet(content, path)
    if sheet is None:
        return
    height, width = (index + 1 for index in sheet.end or (0, 0))
    if height * width > MAX_SHEET_CELLS:
        raise InputError(
            f"{path}: the sheet reaches row {height:,} and column {width:,}, past the limit of "
            f"{MAX_SHEET_CELLS:,} cells. Delete any stray cells, or save it as CSV."
        )
    rows: Sequence[Sequence[object]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for line, values in enumerate(rows, 1):
        for column, value in enumerate(values, 1):
            if isinstance(value, CellError):
                raise InputError(
                    f"{path}, row {line}, column {column}: the cell holds the error {value.value}. "
                    "If it was meant as text, format it as text and type it again."
                )
        yield line, [_text(value) for value in values]


def _data_sheet(content: bytes, path: FilePath) -> CalamineSheet | None:
    if len(content) > MAX_WORKBOOK_BYTES:
        raise InputError(
            f"{path}: larger than the limit of {MAX_WORKBOOK_BYTES // 10**6} MB for a workbook. "
            "Save it as CSV."
        )
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        visible = (
            workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in workbook.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        )
        filled = [sheet for sheet in visible if sheet.height]
    except CalamineError as error:
        raise InputError(
            f"{path}: cannot be read as a workbook ({error}). "
            "Save it again as xlsx, with no password, or as CSV."
        ) from error
    sheets = [sheet for sheet in filled if not _NOTES_SHEET.fullmatch(sheet.name)] or filled
    if len(sheets) > 1:
        raise InputError(
            f"{path}: several sheets hold data ({', '.join(repr(each.name) for each in sheets)}). "
            "Hide all but the one to be read, or save that one by itself."
        )
    return sheets[0] if sheets else None


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
