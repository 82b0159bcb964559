"""A problem means the same however its table is laid out, and a doubtful table is refused."""

import io
import random
import re
from itertools import product

import pandas as pd
import pytest

from breeder.search.alternations.items import read_items
from breeder.search.alternations.problem import read_known, read_problem, saved_problem
from breeder.search.alternations.table import MAX_WORDS
from phonology import InputError

HEADER = "gloss,sg,pl"
ROWS = [
    "dog,pat,pada",
    "cat,mis,miza",
    "ant,kul,kula",
    "bee,ten,tena",
    "owl,rop,roba",
    "elk,fin,fina",
]
WIDE = "\n".join([HEADER, *ROWS])
WORDS = [
    (stem, cell, word)
    for stem, *words in (row.split(",") for row in ROWS)
    for cell, word in zip(["sg", "pl"], words, strict=True)
]
LONG = "\n".join(["stem,cell,word", *map(",".join, WORDS)])


@pytest.fixture
def save(tmp_path):
    def save(text):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return tmp_path / "table.csv"

    return save


def words(problem):
    return [(form.stem, form.cell, form.word.text) for form in problem.forms]


def pairs(problem):
    return [(entry.input, entry.word, entry.frequency) for entry in problem.observations]


def with_column(name, values):
    rows = (f"{row},{value}" for row, value in zip(ROWS, values.split(), strict=True))
    return "\n".join([f"{HEADER},{name}", *rows])


CLEAN = words(read_problem(WORDS))


def test_stems_are_sorted_by_their_words():
    assert CLEAN[:3] == [("elk", "pl", "fina"), ("elk", "sg", "fin"), ("ant", "pl", "kula")]
    assert sorted(CLEAN) == sorted(WORDS)


@pytest.mark.parametrize(
    "text",
    [
        WIDE,
        LONG,
        *(WIDE.replace("gloss", name) for name in ["English gloss", "Meaning (Fr)", "Lemma", ""]),
        *(with_column(name, "m f m f m m") for name in ["Gender", "noun class", "notes"]),
        with_column("rare", "x x x yes x x"),
        with_column("Zeile", "1 2 3 4 5 6"),
        with_column("French meaning", "chien chat fourmi abeille hibou élan"),
        with_column("du", "n/a NA — ? #N/A *fini"),
        WIDE.replace("ant,", f"{HEADER.upper()}\nant,"),
        LONG.replace("cat,pl", "cat,PL"),
        LONG.replace("stem,", "gloss,"),
        LONG + "\ndog,pl,*pata",
        WIDE + "\nNouns with no words",
    ],
)
def test_every_layout_gives_the_same_paradigms(save, text):
    assert words(read_problem(save(text))) == CLEAN


@pytest.mark.parametrize("text", [WIDE, LONG])
def test_frames_and_rows_are_read_as_files_are(text):
    frame = pd.read_csv(io.StringIO(text))
    rows = [line.split(",") for line in text.splitlines()]
    for source in (frame, frame.set_index(frame.columns[0]), frame.to_dict("records"), rows):
        assert words(read_problem(source)) == CLEAN


def test_a_tuple_may_look_like_a_header():
    assert words(read_problem([("root", "sg", "dat"), ("cat", "sg", "mis")]))[0][0] == "root"
    assert pairs(read_problem([("dat", "dat", 2), ("ur", "ur")])) == [
        ("dat", "dat", 2),
        ("ur", "ur", 1),
    ]
    with pytest.raises(InputError, match="Item 2 should be"):
        read_problem([("pad", "pat"), "pada"])


def test_the_order_of_rows_decides_nothing(save):
    rows = [*ROWS, "dog,lib,liba", "ant,kul ~ kol,kula"]
    saved = set()
    for seed in range(4):
        random.Random(seed).shuffle(rows)
        problem = read_problem(save("\n".join([HEADER, *rows])))
        saved.add((problem.to_bytes(), *problem.notes))
    assert len(saved) == 1


def test_a_unimorph_cell_is_one_in_any_order(save):
    rows = ["root\tpat\tN;SG", "root\tpada\tN;NOM;PL", "b\tmiza\tN;PL;NOM", "c\tkula\tN;NOM;PL"]
    problem = read_problem(save("\n".join([*rows, "c\tkuli\tV;A(1;SG);P(3;PL)"])))
    assert problem.cells == ["N;NOM;PL", "N;SG", "V;A(1;SG);P(3;PL)"]
    assert problem.cell("pl;n;nom") == "N;NOM;PL"
    with pytest.raises(InputError, match="no cell"):
        problem.cell("V;A(1;PL);P(3;SG)")


@pytest.mark.parametrize(
    "text",
    [
        "Underlying form,Surface form\nbad,bat",
        "/UR/,[SR]\nbad,bat",
        "UnderlyingForm,surface-form\nbad,bat",
        "Input (IPA),Output (IPA)\nbad,bat",
        "Input,Output,Frequency,Ident\nbad,bat,1,1\nbad,bad,,0\nbad,ba,NA,0",
        "input,word,legal\nbad,bat,1\nbad,bad,0",
        "input,word,legal\nbad,bat,yes\nbad,bad,",
        "input,word,winner\nbad,bat,☞\nbad,bad,",
        "input,winner,loser\nbad,bat,bad",
        "input,word\nbad,bat\nbad,*bad",
        "input,word,phase\nbad,bat,training\nmud,mut,test",
    ],
)
def test_losers_are_not_observed(save, text):
    assert pairs(read_problem(save(text))) == [("bad", "bat", 1)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (with_column("Geschlecht", "m f m f m m"), "column 4: 'Geschlecht' would be a cell"),
        (WIDE.replace("gloss", "Inglés"), "column 1: 'Inglés' would be a cell"),
        (WIDE.replace("miza", "miza (rare)"), "row 3, column 'pl'.*parentheses"),
        (WIDE.replace("miza", "miz(a)"), "row 3, column 'pl'.*parentheses"),
        (WIDE.replace("miza", "miza rare"), "row 3, column 'pl'.*looks like a note"),
        (WIDE.replace("miza", "miza2"), "row 3, column 'pl'.*footnote"),
        (WIDE.replace("miza", "miza¹"), "row 3, column 'pl'.*footnote"),
        (WIDE.replace("miza", "~ miza"), "row 3, column 'pl'.*a word on each side"),
        (LONG.replace("cat,pl", "Cat,pl"), "the same as"),
        ("stem,cell,word,gloss\nrot,pl,rodu,wheel\nrot,pl,rotu,mouth", "row 3.*'wheel' in row 2"),
        ("input,word,best\nbad,bat,1\nbad,bad,0", "'best' may say which"),
        ("input,word,prob\nbad,bat,0.9\nbad,bad,0.1", "'prob' may say which"),
        ("input,word,type\nbad,bat,good\nbad,bad,foil", "'type' seems to mark"),
        ("input,word,doculect\nbad,bat,x\nbad,bad,y", "one of its languages"),
        ("input,word,status\nbad,bat,heard\nbad,bad,unheard", "'status' may say which"),
        ("Before,After\nbad+a,bada\nlab+a,laba", "'Before' seems to hold underlying"),
        ("Before,After\n/bad/,[bat]", "'Before' seems to hold underlying"),
        ("gloss,dog,cat\nsg,pat,mis\npl,pada,miza", "the rows seem to be cells"),
        ("stem,plural\npat,pada", "only names them"),
    ],
)
def test_what_could_be_misread_is_refused_by_its_place(save, text, cause):
    with pytest.raises(InputError, match=cause):
        read_problem(save(text))


def test_a_placeholder_is_no_gloss_input_or_cell(save):
    unglossed = read_problem(save(WIDE.replace("dog", "NA").replace("cat", "NA")))
    assert {"pat", "mis"} < {form.stem for form in unglossed.forms}
    for text, role in (("input,word\nNA,pat", "input"), (LONG.replace("t,pl", "t,n/a"), "cell")):
        with pytest.raises(InputError, match=f"has no {role}"):
            read_problem(save(text))


def test_a_hyphen_names_the_cell_of_the_bare_stem(save):
    long = "stem,cell,word\ndog,-,pat\ndog,-a,pada\ncat,-,mis\ncat,-a,miza"
    for text in (long, "stem,-,-a\ndog,pat,pada\ncat,mis,miza"):
        assert sorted(read_problem(save(text)).cells) == ["-", "-a"]
    assert read_items(save("stem,cell\ndog,-")) == [("dog", "-")]


def test_a_cell_may_share_its_name_with_a_count(save):
    assert read_problem(save("gloss,m,f,n\nnew,nov,nova,novo")).cells == ["f", "m", "n"]
    counted = read_problem(save("gloss,m,f,n\nnew,nov,nova,7"))
    assert [form.count for form in counted.forms] == [7, 7]


def test_stems_that_look_like_words_are_said_to_be_names(save):
    text = "\n".join(["stem,pl,du", *(f"{row[4:]},{row[8:-1]}u" for row in ROWS)])
    assert "only names them" in "".join(read_problem(save(text)).notes)
    assert not read_problem(save(WIDE.replace("gloss", "stem"))).notes


def test_tones_and_feet_that_many_words_have_are_no_slips():
    toned = read_problem([(f"{word}35", f"{word}55") for _, _, word in WORDS])
    assert toned.forms[0].word.segments[1] == "i55"
    assert read_problem([(word, f"({word})") for _, _, word in WORDS if word > "l"] * 2).forms
    stressed = read_problem(["pa1ta0", "ki1mu0"])
    assert stressed.forms[0].word.transcription() == "ˈki.mu"
    assert stressed.observations[0].input == "kimu"


def test_a_long_table_loses_its_few_slips_and_says_so():
    stems = ["".join(each) for each in product("ptkmns", "aiu", "ptkmns", "aiu", "ptk")]
    rows = [(stem, cell, stem + end) for stem in stems for cell, end in [("sg", ""), ("pl", "a")]]
    problem = read_problem([*rows, ("x", "sg", "pa2"), ("y", "sg", "Ta")])
    assert len(problem.forms) == len(rows)
    assert re.search(r"cannot be read: 2 of", "".join(problem.notes))


def test_a_table_past_the_limit_is_refused_unread(tmp_path):
    (tmp_path / "long.csv").write_bytes(b"a,b\n" * 2 * MAX_WORDS + b"\xff")
    with pytest.raises(InputError, match="the limit"):
        read_problem(tmp_path / "long.csv")


@pytest.mark.parametrize(
    "text", ["stem,pl\nwug,ɡeba", "gloss,PL,sg\nwug,ɡeba,", "stem,cell,word\nwug,Pl,ɡeba"]
)
def test_one_cell_is_enough_of_a_known_stem(save, text):
    (form,) = read_known(save(text), read_problem(WORDS))
    assert (form.stem, form.cell, form.word.text) == ("wug", "pl", "ɡeba")


@pytest.mark.parametrize(
    ("text", "cause"), [("stem,pll\nwug,ɡeba", "Did you mean 'pl'"), ("pl\nɡeba2", "footnote")]
)
def test_known_words_must_fit_the_problem(save, text, cause):
    with pytest.raises(InputError, match=cause):
        read_known(save(text), read_problem(WORDS))


def test_a_saved_problem_is_read_as_it_was_written(save):
    text = "stem,cell,word,frequency,gloss\nb,PL,pa2,1.500,x\na,pl,ta,1.0,y\n"
    problem = saved_problem(save(text), read_problem(WORDS).chart, "old")
    assert words(problem) == [("b", "PL", "pa2"), ("a", "pl", "ta")]
    assert problem.to_bytes().decode() == text.replace("1.500", "1.5")


def test_items_come_from_any_table(save):
    expected = [("wug", "sg"), ("root", "pl")]
    frame = pd.DataFrame(expected, columns=["Lemma", "Cell"])
    for source in (expected, frame, [("stem", "cell"), *expected], save(frame.to_csv())):
        assert read_items(source) == expected
    assert read_items(pd.DataFrame({"UR": ["pad"]})) == read_items(iter(["pad"])) == ["pad"]
