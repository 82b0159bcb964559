"""The one way in and out for tables and text files, as people save them (see docs/files.md)."""

from phonology.tables.delimited import table_bytes, write_columns, write_table
from phonology.tables.frames import DataFrame, as_frame
from phonology.tables.rows import CELL_BREAK, PackedRows, Row
from phonology.tables.table import (
    MAX_HEADER_ROW,
    InputTable,
    TableSource,
    is_number,
    is_path,
    is_remarks,
    read_table,
)
from phonology.tables.textfiles import FilePath, read_text, write_bytes, write_text

__all__ = [
    "CELL_BREAK",
    "MAX_HEADER_ROW",
    "DataFrame",
    "FilePath",
    "InputTable",
    "PackedRows",
    "Row",
    "TableSource",
    "as_frame",
    "is_number",
    "is_path",
    "is_remarks",
    "read_table",
    "read_text",
    "table_bytes",
    "write_bytes",
    "write_columns",
    "write_table",
    "write_text",
]
