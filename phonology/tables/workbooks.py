"""The cells of an xlsx, xls or ods workbook, as text."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from xml.etree import ElementTree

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
# A cell's name, its other attributes and its value, if it has a formula.
_FORMULA = re.compile(rb'<c r="(\w+)"([^>]*)>\s*<f\b[^>]*?(?:/>|>[^<]*</f>)\s*(?:<v>([^<]*))?')
_UNSAVED_IN_ODS = re.compile(rb'<table:table-cell(?![^>]*value-type)[^>]*formula="([^"]*)"[^>]*/>')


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
    if place := _unsaved_formula(content, sheet.name):
        raise InputError(
            f"{path}, {place}: the formula's value was not saved with it. Open the workbook in a "
            "spreadsheet program, and save it from there."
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


def _unsaved_formula(content: bytes, sheet: str) -> str | None:
    """The first formula that a script wrote and nothing calculated. Calamine gives a blank or 0."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return None
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "content.xml" in archive.namelist():
            found = _UNSAVED_IN_ODS.search(archive.read("content.xml"))
            return found and f"formula {found[1].decode()}"
        if "xl/workbook.xml" not in archive.namelist():
            return None
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        own = next(each for each in book.iterfind(".//{*}sheet") if each.get("name") == sheet)
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        part = next(
            link.attrib["Target"] for link in links if link.get("Id") in own.attrib.values()
        )
        formulas = _FORMULA.findall(archive.read("xl/" + part.lstrip("/").removeprefix("xl/")))
    # XlsxWriter saves 0 for every formula, and asks for all to be calculated on opening.
    is_stale = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
    is_stale = is_stale and all(value == b"0" for *_, value in formulas)
    for name, attributes, value in formulas:
        if is_stale or not (value or b't="str"' in attributes):
            return f"cell {name.decode()}"
    return None


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
