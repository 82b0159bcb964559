import collections
import contextlib
import csv
import io
import itertools
import os
import re
import unicodedata
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from phonology.errors import InputError
from phonology.tables import delimited, read_table, read_text, textfiles, write_table

STIMULI = [["word", "label"], ["ˈpaté", "winner"], ["na", "loser"], ["NULL", "loser"]]

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=200,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


@pytest.fixture
def save(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def save_workbook(tmp_path):
    def save_workbook(hidden=(), **sheets):
        workbook = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = workbook.create_sheet(name)
            sheet.sheet_state = "hidden" if name in hidden else "visible"
            for row in rows:
                sheet.append(row)
        workbook.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save_workbook


def cells(path):
    return [row.cells for row in read_table(path).rows]


def numbers(path):
    table = read_table(path)
    return [table.number(row, "n") for row in table.records("n")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_any_encoding_line_end_and_delimiter(save, encoding, line_end, delimiter):
    text = "".join(delimiter.join(row) + line_end for row in STIMULI)
    path = save(unicodedata.normalize("NFD", text).encode(encoding))
    assert cells(path) == STIMULI
    assert "\r" not in read_text(path)


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("a\r\nb\rpaté".encode("cp1252"), 3),
        (b"\xef\xbb\xbfa\n\xe9", 2),
        ("a\nb\nc".encode("utf-16")[:-1], 3),
        ("pa".encode("utf-16-le"), 1),
        ("pa".encode("utf-32"), 1),
    ],
)
def test_other_encodings_are_refused_at_their_line(save, content, line):
    with pytest.raises(InputError, match=f"table.csv, line {line}: .*Save the file as UTF-8"):
        read_text(save(content))


def test_unreadable_and_oversized_files(save, tmp_path, monkeypatch):
    for path in (tmp_path, tmp_path / "absent"):
        with pytest.raises(InputError, match="cannot be read"):
            read_table(path)
    path = save("")
    os.truncate(path, textfiles.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="limit of 500 MB"):
        read_table(path)
    monkeypatch.setattr(delimited, "MAX_LINES", 2)
    with pytest.raises(InputError, match="limit of 2 lines"):
        read_table(save("a\nb\nc\n"))


def test_reading_stops_at_the_limit(save):
    with pytest.raises(InputError, match="more than 100 rows"):
        read_table(itertools.repeat("pa"), limit=100)
    # The bytes that are not UTF-8 are never reached.
    with pytest.raises(InputError, match="more than 100 rows"):
        read_table(save(b"pa\n" * 500_000 + b"\xff"), limit=100)
    assert len(read_table(save("pa,1\n" * 100 + ",\n" * 1000), limit=100).rows) == 100
    assert len(read_table(save(("čača\n" * 100).encode("utf-16")), limit=100).rows) == 100


Counted = collections.namedtuple("Counted", "word count")
FRAME = pd.DataFrame({"word": ["pa", "ta"], "count": [2, None]})


@pytest.mark.parametrize(
    "source",
    [
        FRAME,
        FRAME.convert_dtypes(),
        FRAME.set_index("word"),
        FRAME.set_index("word", drop=False),
        FRAME.set_index("word")["count"],
        FRAME.set_axis([7, 3]),
        FRAME.to_dict("list"),
        FRAME.to_dict(),
        FRAME.to_dict("records"),
        [{"word": "pa", "count": np.int64(2)}, {"word": "ta"}],
        [Counted("pa", 2.0), Counted(" ta", None)],
        [("word", "count"), ["pa", np.float32(2)], "ta"],
        np.array([["word", "count"], ["pa", "2"], ["ta", ""]]),
    ],
)
def test_frames_and_rows_are_the_table_that_a_file_would_be(source):
    assert cells(source) == [["word", "count"], ["pa", "2"], ["ta"]]


@pytest.mark.parametrize("source", [7, None, b"pa", [{"a": 1}, "b"], {"a": [1], "b": []}, ["\0"]])
def test_what_is_no_table_is_refused(source):
    with pytest.raises(InputError):
        read_table(source)


@pytest.mark.parametrize("name", ["table.csv", "table.txt"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("p a\nt a\n", [["p a"], ["t a"]]),
        ("p a\nt a\t3\nk a\n", [["p a"], ["t a", "3"], ["k a"]]),
        ("p a\nt a,3\nk a\n", [["p a"], ["t a", "3"], ["k a"]]),
        ("'stad,'tad',1\n'grav,'gav',2", [["'stad", "'tad'", "1"], ["'grav", "'gav'", "2"]]),
        ("\t\tA(x,y)\tB\ni\to\t1\t0\n", [["", "", "A(x,y)", "B"], ["i", "o", "1", "0"]]),
        (
            'UR,SR\n"[L]"\n,[L1]\n,,"(L1)",0',
            [["UR", "SR"], ["[L]"], ["", "[L1]"], ["", "", "(L1)", "0"]],
        ),
        ("a;0,5;1,5\nb;2,5;3\n", [["a", "0,5", "1,5"], ["b", "2,5", "3"]]),
        ('a , "b,c" ,,\t\n ,\n"d" ,t"e\t \n', [["a", "b,c"], ["d", 't"e']]),
        ('""" ,a" ,b "c" d\n', [['" ,a', 'b "c" d']]),
        ("sep=;\na,b;c\n", [["a,b", "c"]]),
        ("", []),
    ],
)
def test_shapes(save, name, text, expected):
    assert cells(save(text, name)) == expected


def test_rows_keep_their_lines(save):
    rows = read_table(save('a,b\n\n"c\nd",e\n,,\nf\n')).rows
    assert [row.line for row in rows] == [1, 3, 6]
    assert [row.line for row in rows[1:]] == [3, 6]
    assert (rows[-1][0], rows[-1][7]) == ("f", "")


def test_a_tie_between_delimiters_is_refused(save):
    with pytest.raises(InputError, match="by commas or by semicolons"):
        read_table(save("a,b;c\nd,e;f\n"))


@pytest.mark.parametrize("text", ['pa\n"ta\nka\n', 'pa\n"ta\n"ka\n'])
def test_an_open_quotation_swallows_no_rows(save, text):
    assert cells(save(text)) == [[line] for line in text.split()]
    with pytest.raises(InputError, match='row 2: a cell starts with "'):
        read_table(save(text.replace("\n", ",1\n")))


def test_titles_are_skipped(save):
    table = read_table(save("Pilot, March\n\nLABEL;Word;Group\nwinner;pa;a\nloser;ba\n"))
    records = [(row["word"], row["GROUP"], row["absent"]) for row in table.records("word", "label")]
    assert records == [("pa", "a", ""), ("ba", "", "")]
    assert table.below_title()[0] == table.find_header("word")
    assert table.find_header("word", "absent") is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Pilot\nword,lable\npa,winner", "row 2: no column is called 'label'.*mean 'lable'"),
        ("word,label,Word\n", "row 1, column 3: column 1 is also called 'Word'"),
        ("word,label,n,n\n", "row 1, column 4: column 3 is also called 'n'"),
        ("word,label,n\npa,winner,0,5\n", "row 2, column 4: '5' is in a column that has no name"),
        ("\n", "the file is empty"),
    ],
)
def test_bad_headers(save, text, message):
    with pytest.raises(InputError, match=message):
        list(read_table(save(text)).records("word", "label"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("w\tn\na\t−0,5\nb\t1,234\nc\t１e3\nd\t+.5", [-0.5, 1.234, 1000, 0.5]),
        ("w\tn\na\t1.234\nb\t0.125", [1.234, 0.125]),
        ("w;n\na;1,234\nb;2", [1.234, 2]),
        ("w;n\na;1.234\nb;2.5", [1.234, 2.5]),
        ('w,n\na,"0,5"\nb,1E-2', [0.5, 0.01]),
    ],
)
def test_numbers(save, text, expected):
    assert numbers(save(text)) == expected


@pytest.mark.parametrize(
    "text",
    ["w\tn\n0,5\t1,234", "w;n\na;1.234", 'w,n\na,"1,234"', "w\tn\na\t1.500\nb\t0,5"],
)
def test_what_may_be_thousands_is_refused(save, text):
    with pytest.raises(InputError, match=r"row 2, column 'n': '1.\d+' is ambiguous"):
        numbers(save(text))


@pytest.mark.parametrize("cell", ["", "nan", "inf", "1e999", "1_0", "10²", "1,200.5", "5%", "-"])
def test_what_is_no_finite_number_is_refused(save, cell):
    with pytest.raises(InputError, match=r"table.csv, row 2, column 'n': .*number"):
        numbers(save(f"w\tn\na\t{cell}"))


def test_an_empty_cell_takes_the_default(save):
    table = read_table(save("a,,1"))
    assert [table.number(table.rows[0], column, default=7) for column in (1, 2, 3)] == [7, 1, 7]


def test_workbooks(save_workbook):
    rows = [[], [None, " e\u0301 ", 3, 1.234, True, "1.0", None]]
    path = save_workbook(Notes=[["Pilot"]], Data=rows, Old=STIMULI, hidden=["Old"])
    table = read_table(path.rename(path.with_suffix(".csv")))
    (row,) = table.rows
    assert (row.line, row.cells) == (2, ["", "é", "3", "1.234", "TRUE", "1.0"])
    assert table.number(row, 3) == 1.234
    assert cells(save_workbook()) == []


@pytest.mark.parametrize(
    ("saved", "expected"),
    [
        ("><f>1+1</f><v></v>", None),
        ("><f>1+1</f>", None),
        ("><f>1+1</f><v>0</v>", None),
        ("><f>1+1</f><v>2</v>", ["pa", "2"]),
        (' t="str"><f>""</f><v></v>', ["pa"]),
    ],
)
def test_a_formula_needs_its_saved_value(save, save_workbook, saved, expected):
    edited = io.BytesIO()
    original = save_workbook(Notes=[["=1+1"]], Data=[["pa", "=1+1"]])
    with zipfile.ZipFile(original) as old, zipfile.ZipFile(edited, "w") as new:
        for name in old.namelist():
            cell = f'<c r="B1"{saved}</c>'.encode()
            new.writestr(name, re.sub(b'<c r="B1".*?</c>', cell, old.read(name)))
    if expected:
        assert cells(save(edited.getvalue())) == [expected]
    else:
        with pytest.raises(InputError, match="cell B1: the formula's value was not saved"):
            read_table(save(edited.getvalue()))


def test_bad_workbooks(save, save_workbook):
    with pytest.raises(InputError, match=r"several sheets hold data \('Train', 'Test'\)"):
        read_table(save_workbook(Train=STIMULI, Test=STIMULI))
    with pytest.raises(InputError, match=r"row 1, column 2: the cell holds the error #NAME\?"):
        read_table(save_workbook(Chart=[["p", "#NAME?"]]))
    with pytest.raises(InputError, match="limit of 20,000,000 cells"):
        read_table(save_workbook(Stray=[[]] * 2000 + [{16_000: "x"}]))
    with pytest.raises(InputError, match="cannot be read as a workbook"):
        read_table(save(save_workbook(Data=STIMULI).read_bytes()[:500]))


@seeded
@given(st.binary(max_size=40) | st.text("a1 ,;\t\"'\\\n\r.−ʃ\x0c\u2028", max_size=60))
def test_any_file_gives_tidy_rows_or_a_message(save, content):
    with contextlib.suppress(InputError):
        for row in read_table(save(content)).rows:
            assert row.cells[-1]
            assert row.cells == [cell.strip() for cell in row]


cell_texts = st.text("a1ʃ=+-@'\",;\t\n \\", min_size=1, max_size=6).map(str.strip).filter(bool)


@seeded
@given(st.data(), st.integers(1, 3), st.sampled_from(["out.csv", "out.tsv"]), st.booleans())
def test_what_is_written_is_read_back(tmp_path, data, width, name, plain_header):
    rows = data.draw(st.lists(st.lists(cell_texts, min_size=width, max_size=width), min_size=1))
    if plain_header:
        rows[0] = list("xyz"[:width])
    write_table(tmp_path / name, rows[0], rows[1:])
    assert cells(tmp_path / name) == rows


def test_text_stays_text_and_numbers_stay_numbers(tmp_path):
    path = tmp_path / "out.csv"
    write_table(path, ["=a", "b"], [("+voice", -1.5), ("@", np.int64(-2)), ("\t-x", None)])
    assert path.read_bytes() == b" =a,b\n +voice,-1.5\n @,-2\n -x,\n"


def test_only_files_beyond_ascii_have_a_byte_order_mark(tmp_path):
    path = tmp_path / "runs.csv"
    write_table(path, ["run", "accuracy"], [(0, np.float64(0.5))])
    with path.open() as file:
        assert list(csv.DictReader(file)) == [{"run": "0", "accuracy": "0.5"}]
    write_table(path, ["word"], [["ʃa"]])
    assert path.read_bytes() == "word\nʃa\n".encode("utf-8-sig")


def test_a_stream_is_guarded_as_a_file_is():
    stream = io.StringIO()
    write_table(stream, ["word", "n"], [("-ʃa", "-1"), ('"=1"', "-1+1")])
    assert stream.getvalue() == 'word\tn\n -ʃa\t-1\n"""=1"""\t -1+1\n'


def test_a_failed_write_leaves_the_old_file(save, tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    path = save("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match="No space left"):
        write_table(path, ["new"], [])
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_text_is_not_written_under_a_workbook_name(tmp_path):
    with pytest.raises(InputError, match=r"written as \.csv or \.tsv"):
        write_table(tmp_path / "out.xlsx", ["word"], [])
