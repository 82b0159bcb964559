import math
from pathlib import Path

import numpy as np
import pytest
from support.tex import compiled

from breeder.document import (
    Bullets,
    Document,
    Figure,
    Heading,
    Paragraph,
    Table,
    build_tableau,
)
from breeder.figures import new_figure
from phonology import Drawing, InputError, parse

HOSTILE = r"</td><script>alert(1)</script> \input{x} $_^&%#~ [ʃ̩t͡ʃŋ̥]"


def random_tableau(seed, constraints=30, candidates=40, **options):
    rng = np.random.default_rng(seed)
    marks = rng.poisson(0.3, (constraints, candidates))
    weights = rng.exponential(2, constraints).round(2)
    names = [f"Constraint{at}" for at in range(constraints)]
    outputs = [f"o{at}" for at in range(candidates)]
    return build_tableau("/in/", outputs, names, weights, marks, **options), -weights @ marks


@pytest.mark.parametrize("seed", range(5))
def test_printed_marks_times_printed_weights_give_the_harmony(seed):
    tableau, harmony = random_tableau(seed, faithful=39)
    header, weights, rows, _, notes = tableau.cells()
    assert header[-3:] == ["others", "harmony", "probability"]
    for label, *marks, others, total, probability in rows:
        at = int(label.removeprefix("→ ").removesuffix(" (faithful)")[1:])
        parts = [float(m or 0) * float(w) for m, w in zip(marks, weights[1:], strict=False)]
        assert sum(parts) + float(others) == pytest.approx(float(total), abs=0.011)
        assert float(total) == pytest.approx(harmony[at], abs=0.006)
        chance = math.exp(harmony[at]) / np.exp(harmony).sum()
        assert float(probability) == pytest.approx(chance, abs=6e-4)
        assert label.startswith("→") == (harmony[at] == harmony.max())
    assert {row.candidate for row in tableau.rows} == {
        f"o{at}" for at in [*np.argsort(-harmony)[:5], 39]
    }
    assert notes[0] == f"(and {40 - len(rows)} less likely)"
    assert [note.split(" = ")[0] for note in notes[1:]] == header[1:-3]


def test_a_light_constraint_that_decides_has_a_column():
    marks = [[0, 0, 1], [0, 0, 1], [0, 0, 1], [0, 1, 0], [1, 1, 1]]
    tableau = build_tableau("x", "abc", "ABCDE", [9, 8, 7, 0.5, 20], marks, columns=2)
    assert [column.name for column in tableau.columns] == ["A", "D"]


def test_an_output_sums_its_parses():
    tableau = build_tableau("x", "aab", ["C"], [0.5], [[1, 1, 0]], parses=["1", "2", "3"])
    a, b = 2 * math.exp(-0.5), 1
    assert [row.probability for row in tableau.rows] == pytest.approx(np.array([a, a, b]) / (a + b))
    assert [row[0] for row in tableau.cells().rows] == ["→ a", "", "b"]


def test_a_reward_counts_for_a_candidate_and_a_tie_has_no_winner():
    trees = [parse("*C]σ"), parse("+[σ C")]
    tableau = build_tableau("", ["pat", "a"], trees, [2, 2], [[1, 0], [1, 0]])
    assert [row.marks for row in tableau.rows] == [[-1, 1], [0, 0]]
    assert not any(row.is_winner for row in tableau.rows)


@pytest.fixture
def document():
    wide = Table([HOSTILE, *"abcdefghijklmnop"], [[HOSTILE, *[-1234.5] * 16]] * 70, HOSTILE)
    trees = Table(["tree", "n"], [[parse("*[-son +voice]]σ"), 3], [None, np.nan]])
    tableau = build_tableau(HOSTILE, [HOSTILE, "b"], [HOSTILE], [1], [[0, 1]], caption=HOSTILE)
    parts = [Heading(HOSTILE), Paragraph(HOSTILE), Bullets([HOSTILE], HOSTILE), wide, trees]
    drawing = Figure(Drawing(["*C]σ"] * 9), HOSTILE)
    return Document(HOSTILE, [*parts, tableau, random_tableau(0, columns=30)[0], drawing])


def test_users_text_stays_text(document):
    assert "<script" not in document.html()
    assert r"\input" not in document.latex()
    assert document.text().count(HOSTILE) > 60


def test_columns_line_up_however_wide_a_letter_is():
    table = Table(["word", "n", "note"], [["t͡ʃã", 1, "one\ntwo"], ["音", 10, ""]])
    assert str(Document("", [table])).splitlines() == [
        "word   n  note",
        "t͡ʃã    1  one",
        "          two",
        "音    10",
    ]


def test_a_long_table_says_what_is_cut(document):
    assert "(and 10 more)" in document.text()
    assert "(and 10 more)" in document.html()
    assert document.latex().count("1234.50") == 70 * 16


def test_latex_compiles_and_fits(document, tmp_path):
    compiled(document.latex(), tmp_path)


def test_a_fragment_needs_no_package_but_tipa(tmp_path):
    fragment = Document("", [random_tableau(1, 2, 3)[0]]).latex(whole=False)
    compiled(
        f"\\documentclass{{article}}\\begin{{document}}\n{fragment}\n\\end{{document}}", tmp_path
    )


def test_a_saved_document_reads_back(document, tmp_path):
    (tmp_path / "plot.png").write_bytes(b"picture")
    figures = [Figure(Path("elsewhere/plot.png")), Figure(lambda: new_figure()[0])]
    plain = Document(document.title, document.blocks[:-1])
    Document(plain.title, [*plain.blocks, *figures]).save(tmp_path)
    saved = Document.saved(tmp_path)
    assert (
        saved.text() + "\n" == plain.text() + "\n" == (tmp_path / "summary.txt").read_text("utf-8")
    )
    assert saved.latex() == plain.latex()
    assert saved.html().count('<img src="data:image/') == 2
    (tmp_path / "summary.json").write_text('{"title": "", "blocks": [{"type": "Table"}]}')
    with pytest.raises(InputError, match=r"summary\.json is damaged"):
        Document.saved(tmp_path)
