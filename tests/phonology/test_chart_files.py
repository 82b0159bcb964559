"""Feature charts as people save them."""

import re

import openpyxl
import pandas as pd
import pytest

from phonology import Chart, InputError, marks, parse, read_chart, read_word

CLEAN = "\tsyll\tvoice\tlow\np\t-\t-\t0\nP\t-\t+\t0\nna\t-\t0\t-\na:\t+\t+\t+\n"
EXPECTED = Chart(
    {
        "p": {"syll": "-", "voice": "-"},
        "P": {"syll": "-", "voice": "+"},
        "na": {"syll": "-", "low": "-"},
        "a:": {"syll": "+", "voice": "+", "low": "+"},
    }
)


@pytest.fixture
def read(tmp_path):
    def read(text, geometry=None, encoding="utf-8"):
        (tmp_path / "chart.txt").write_bytes(text.encode(encoding))
        return read_chart(tmp_path / "chart.txt", geometry)

    return read


SAVED = {
    "clean": CLEAN,
    "no corner": CLEAN[1:],
    "corner label": "Segment" + CLEAN,
    "unusual corner label": "Laut" + CLEAN,
    "empty for 0": CLEAN.replace("0", ""),
    "empty for 0 and no corner": CLEAN[1:].replace("0", ""),
    "typographic minus": CLEAN.replace("-", "−", 2).replace("-", "–"),
    "commas": CLEAN.replace("\t", ","),
    "semicolons": CLEAN.replace("\t", ";"),
    "spaces": CLEAN.replace("\t", "  "),
    "titles": "Our features\nMay\t2020\n\n" + CLEAN,
    "CRLF, BOM and trailing tabs": "\ufeff" + CLEAN.replace("\n", "\t \r\n"),
    "? for 0": CLEAN.replace("0", "?"),
    "empty first column": re.sub("(?m)^", "\t", CLEAN),
    "bare CR": CLEAN.replace("\n", "\r"),
    "bracketed names": CLEAN.replace("voice", "[±voice]"),
    "a feature that is 0 everywhere": re.sub("(?m)^(.*?)\t", r"\1\t0\t", CLEAN).replace(
        "0", "nas", 1
    ),
}


@pytest.mark.parametrize("how", SAVED)
def test_saved_forms(read, how):
    assert read(SAVED[how]) == EXPECTED


def test_unicode_text_and_workbooks(read, tmp_path):
    assert read(CLEAN, encoding="utf-16") == EXPECTED
    book = openpyxl.Workbook()
    for line in CLEAN.splitlines():
        book.active.append([0 if cell == "0" else cell or None for cell in line.split("\t")])
    book.save(tmp_path / "chart.xlsx")
    assert read_chart(tmp_path / "chart.xlsx") == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "p\t+\n", "row 6, column 1: the segment 'p' is also in row 2"),
        (CLEAN.replace("low", "voice"), "row 1, column 4: the feature 'voice' is also in column 3"),
        (CLEAN.replace("P\t-\t+", "P\t-\t1"), "row 3, column 3: voice of P is '1'"),
        (CLEAN + "\t+\n", "row 6, column 1: there is no symbol"),
        (CLEAN + "Notes\n", "row 6: 'Notes' has no values"),
        (CLEAN + "t s\t+\n", "has a space"),
        ("Laut" + CLEAN + "t\t-\t-\t-\t-\n", "row 6, column 5: '-' is in a column that names no"),
        (CLEAN.replace("voice", ""), "row 2, column 3"),
        (CLEAN.replace("\t", " ").replace("na - 0", "na -"), "row 4: a value is missing"),
        (CLEAN.partition("\n")[2], "names of the features must come above"),
        ("", "no feature values"),
        ("".join(f"\tf{n}" for n in range(63)) + "\na" + "\t+" * 63, "more than 62 features"),
        ("\tp\ta\nsyll\t-\t+\nvoice\t-\t+\nson\t-\t+\n", "row for each segment"),
    ],
)
def test_refusals_name_the_place(read, text, message):
    with pytest.raises(InputError, match=f"chart.txt.*{re.escape(message)}"):
        read(text)


def test_names_become_typable_and_synonyms_stay_apart(read):
    chart = read("\tspread gl.\tF_1\tvoice\tvoiced\nb\t-\t+\t+\t-\n")
    assert chart.geometry.names[:6] == ["Root", "spread_gl", "F1", "voice", "voiced", "Tone"]
    assert marks(parse("*[-sg +F1 +voice -voiced]", chart), "b") == 1
    assert str(parse("*[+atr -Tense]", read("\ttense\tATR\ne\t-\t+\n"))) == "*[-tense +ATR]"


def test_geometry(read):
    text = "\tsyllabic\tvoi\tdorsal\tlow\tnas\nk\t-\t-\t+\t-\t0\np\t-\t-\t-\t-\t0\n"
    chart = read(text, {"Root": ["nas", "Lar", "Dor"], "Lar": ["voice"], "Dor": ["low"]})
    assert chart.geometry.names[:7] == ["Root", "Lar", "voice", "Dor", "low", "syllabic", "Tone"]
    assert [marks(parse(text, chart), "kp") for text in ("*[Lar]", "*[-low]")] == [2, 1]
    with pytest.raises(InputError, match="'vioce', but no segment"):
        read(text, {"Root": ["vioce"]})


def test_words_are_split_by_the_chart(read):
    assert read_word("Pnaaːp", read(CLEAN)).segments == ("P", "na", "a:", "p")
    both = read("\tvoice\ng\t-\nɡ\t+\né\t+\n")
    assert read_word("gɡe\u0301", both).segments == ("g", "ɡ", "é")


def test_a_column_of_notes_is_no_feature(tmp_path):
    (tmp_path / "chart.csv").write_text(",voice,Notes\np,-,only in loans\nb,+,\n")
    assert read_chart(tmp_path / "chart.csv").table == {"p": {"voice": "-"}, "b": {"voice": "+"}}


def test_a_toml_file_gives_a_geometry_and_a_hierarchy(tmp_path):
    (tmp_path / "own.csv").write_text(",syll,voice\np,-,-\nb,-,+\na,+,+\n")
    path = tmp_path / "chart.toml"
    path.write_text('hierarchy.moraic_codas = "none"')
    assert marks(parse("*σ{heavy}", read_chart(path)), "pan.taː") == 1
    path.write_text('features = "own.csv"\n[geometry]\nRoot = ["Lar"]\nLar = ["voice"]')
    assert marks(parse("*[Lar₁][Lar₁]", read_chart(path)), "báp") == 1


@pytest.mark.parametrize(
    ("text", "explanation"),
    [
        ("[hierarchy]\nmoraic_codas = 'some'", "moraic_codas"),
        ("[hierachy]", "hierachy"),
        ("[hierarchy]\nlevels = []", "then Syll"),
        ("features = 'chart.toml'", "names a table"),
        ("[geometry]\nLar = ['voice']", "dependents of Root"),
        ("=", "line 1"),
    ],
)
def test_a_bad_toml_file_is_refused(tmp_path, text, explanation):
    (tmp_path / "chart.toml").write_text(text)
    with pytest.raises(InputError, match=f"chart.toml.*{explanation}"):
        read_chart(tmp_path / "chart.toml")


def test_a_charts_own_tone_features_stand(tmp_path):
    (tmp_path / "own.csv").write_text(",syll,tone,rise\np,-,-,-\na,+,-,-\ná,+,+,+\n", "utf-8")
    chart = read_chart(tmp_path / "own.csv")
    assert chart.geometry.names == ["Root", "syll", "tone", "rise"]
    assert marks(parse("*[+tone +rise]", chart), "pápa") == 1


def test_a_chart_may_be_a_data_frame():
    frame = pd.DataFrame.from_dict(EXPECTED.table, orient="index")
    assert read_chart(frame.loc[list(EXPECTED.table)]) == EXPECTED
