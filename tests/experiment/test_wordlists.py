"""Word lists as they are published and typed, and the scores of words that do not fit."""

import math
import re

import pandas as pd
import pytest
from click.testing import CliRunner

import breeder
from breeder.cli import main
from breeder.experiment.wordlists import read_lexicon
from breeder.search.alternations.problem import read_problem
from breeder.search.lexicons.lexicon import Lexicon
from phonology import InputError

PLAIN = [("p a t a", 1), ("t͡ʃ i n o", 1)]
COUNTED = [("p a t a", 3), ("t͡ʃ i n o", 5)]
MANY = [a + b + c + d for a in "ptk" for b in "ai" for c in "mnl" for d in "ai"]


@pytest.fixture
def save(tmp_path):
    def save(text, name="list.txt"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


def entries(path, *features, **options):
    listed = read_lexicon(path, *features, **options)
    return [
        (" ".join(w.segments), n) for w, n in zip(listed.words, listed.frequencies, strict=True)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("pata\ntʃino", PLAIN),
        ("IPA\npata\ntʃino", PLAIN),
        ("field notes\nword\npata\ntʃino", PLAIN),
        ("Form\tp a t a\nchino\tt͡ʃ i n o", PLAIN),
        ('"pata\tp a t a\nchino\ttʃ i n o', PLAIN),
        ("pata\t/pata/\nchino\t/tʃino/", PLAIN),
        ("both\t/pata/, /tʃino/", PLAIN),
        ("word,ipa,gloss\npatte,pata,bad\nchino,tʃino,cloth", PLAIN),
        ("ID,Language_ID,Form,Segments\n1,x,pata,p a t a\n2,x,chino,ch/tʃ i n o", PLAIN),
        ("word,legal\npata,1\nptka,0\ntʃino,1", PLAIN),
        ("word,phase\npata,training\nptka,test\ntʃino,training", PLAIN),
        ("ID,Form,Segments\n1,pata,\n2,tʃino,", PLAIN),
        ("ID,Form,Segments\n1,pata,p a t a\n2,tʃino,", PLAIN),
        ("ID,Form,Segments\n1,patte,p a t a\n2,chino,tʃ i n o\n3,quoi,", PLAIN),
        ("patte\t² p a t a\nchino\t¹tʃ i n o", PLAIN),
        ("pata tʃino", PLAIN),
        ("pata,tʃino", PLAIN),
        ("word,count\npata,3\nptka,\nWord,Count\ntʃino,5", COUNTED),
        ("word,count\npata,3\nptka,none\nNONE,2\ntʃino,5", COUNTED),
        ("pata\t1\ntʃino", PLAIN),
        ("pata\n*ptka\ntʃino", PLAIN),
        ("pata\t3\nptka\t0\ntʃino\t5", COUNTED),
        ("Lemma;Token frequency\npata;3\ntʃino;5", COUNTED),
        ("patte\tp a t a\t3\nchino\ttʃ i n o\t5", COUNTED),
        ("spelling,transcription,frequency\npata,p.a.t.a,3\nchino,tʃ.i.n.o,5", COUNTED),
        ("pa.ta\t3\ntʃi.no\t5", COUNTED),
    ],
)
def test_every_layout_gives_the_same_words(save, text, expected):
    assert entries(save(text)) == expected


FRAME = pd.DataFrame({"word": ["pata", "tʃino"], "frequency": [3, 5]})


@pytest.mark.parametrize(
    "source",
    [
        FRAME,
        FRAME.to_dict("records"),
        FRAME.to_numpy(),
        [("word", "frequency"), ("pata", 3), ("tʃino", 5)],
        {"pata": 3, "ptka": 0, "tʃino": 5},
        pd.Series({"pata": 3, "tʃino": 5}, name="count"),
    ],
)
def test_frames_and_rows_give_the_words_of_the_file(source):
    assert entries(source) == COUNTED


def test_the_order_of_rows_does_not_reach_the_lexicon():
    listed = [*MANY, "pa.ma", "pama"]
    first, second = (Lexicon(read_lexicon(words)) for words in (listed, listed[::-1]))
    assert (first.words, first.notes) == (second.words, second.notes)
    assert first.frequencies.tolist() == second.frequencies.tolist()


def test_one_digit_1_in_each_word_is_stress():
    typed = ["m i1 m a", "pu0ka1", "tan2ki0mat1"]
    listed = read_lexicon(typed)
    assert [w.transcription() for w in listed.words] == ["ˈmi.ma", "pu.ˈka", "ˌtan.ki.ˈmat"]
    assert read_lexicon(["mi1ma", "puka1"], alphabet="IPA").words[0].segments[1] == "i1"


@pytest.mark.parametrize("row", ["word", "word\t2", "ipa"])
def test_a_word_may_be_spelled_like_a_header(save, row):
    assert len(entries(save(f"pata\nkimo\n{row}\nlupa"))) == 4


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("casa\tpata\nchino\ttʃino", {"columns": {"word": "2"}}),
        (
            "a,b,freq,count\nx,pata,1,7\ny,tʃino,1,9",
            {"columns": {"word": "B", "frequency": "freq"}},
        ),
        (
            "word,label,count\npata,noun,3\ntʃino,verb,5",
            {"columns": {"label": "", "frequency": ""}},
        ),
        ("doculect,ipa\nx,pata\ny,kuku\nx,tʃino", {"language": "x"}),
        ("pata\ntSino", {"alphabet": "X-SAMPA"}),
        ("p a t a\ncz i n o", {"spellings": {"cz": "t͡ʃ"}}),
    ],
)
def test_options_settle_what_a_file_leaves_open(save, text, options):
    with pytest.raises(InputError):
        entries(save(text))
    assert entries(save(text), **options) == PLAIN


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("pata dog\nkimo cat", "more than one segment"),
        ("word,frequncy\npata,3", "'frequncy' would be ignored. Did you mean 'frequency'?"),
        ("word,SUBTLEX_freq\npata,3", "would be ignored"),
        ("word,status\npata,ok\nptka,illegal", "column 'status' seems to mark some words"),
        ("pata\t2\tfine\nptka\t1\tbad", "column 3 seems to mark"),
        ("pata\t12\nkimo\t1.500", "row 2, column 2: '1.500' is ambiguous"),
        ("ipa,arpabet\npa,P AA", "'ipa' and 'arpabet' could both be the word"),
        ("Thing,Count\npata,3", "no column is called 'word'"),
    ],
)
def test_what_could_change_the_meaning_is_refused(save, text, complaint):
    with pytest.raises(InputError, match=re.escape(complaint)):
        entries(save(text))


def test_stray_rows_are_left_out_and_many_are_refused_together(save):
    listed = read_lexicon(save("\n".join([*MANY, "pa%ta$"])))
    assert len(listed.words) == len(MANY)
    assert re.search(r"1 of 37 words.*'%'.*row 37.*'\$'", "".join(listed.notes))
    with pytest.raises(InputError, match=r"(?s)row 37.*3 of 39 words.*2 × .*'%'.*1 × .*'\$'"):
        read_lexicon(save("\n".join([*MANY, "pa%", "ti%", "ka$"])))


@pytest.mark.parametrize("cell", ["none", "missing", "x", "unknown"])
def test_a_placeholder_is_no_word_of_a_table(cell):
    listed = read_lexicon([{"ipa": word, "gloss": "thing"} for word in [*MANY, cell]])
    assert [word.text for word in listed.words] == MANY
    assert "looks like a placeholder" in "".join(listed.notes)
    with pytest.raises(InputError, match=r"row 2, column 'pl'.*looks like a placeholder"):
        read_problem([{"sg": "top", "pl": "topu"}, {"sg": "kot", "pl": cell}])


def test_a_word_may_be_spelled_like_a_placeholder():
    assert len(read_lexicon({"none": 2, "x": 1}).words) == 2
    assert len(read_lexicon([{"ipa": onset, "gloss": "a"} for onset in ("x", "p")]).words) == 2
    for stem, plural in [("none", "nonen"), ("/none/", "nonin")]:
        problem = read_problem([{"sg": "top", "pl": "topu"}, {"sg": stem, "pl": plural}])
        assert tuple("none") in [form.word.segments for form in problem.forms]


def test_the_notes_show_how_words_were_read():
    notes = "\n".join(read_lexicon(["tʃata", "t͈ata"]).notes)
    assert "4 segments, the commonest first: a t t͈ t͡ʃ" in notes
    assert "tʃ as t͡ʃ" in notes and "[+fortis] t͈" in notes


def test_a_users_chart_is_not_changed_but_its_twins_are_named(save):
    chart = save(",syll\np,-\nb,-\na,+", "chart.csv")
    assert "b = p" in "".join(read_lexicon(["pa", "ba"], chart).notes)


@pytest.mark.parametrize("rest", ['mb,"-","+,-"', "\n".join(f"x{n},-,+" for n in range(2001))])
def test_a_chart_of_all_languages_gives_the_rows_that_are_used(save, rest):
    chart = save(f"ipa,syl,nas\np,-,-\nph,-,-\na,+,-\n{rest}", "chart.csv")
    assert list(read_lexicon(["pa", "p a p a"], chart).chart.table) == ["p", "a"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("learned") / "grammar"
    breeder.learn([*MANY, "t͡ʃaj", "t͡ʃina"], out, {"generations": 2})
    return out


def test_a_saved_grammar_reads_new_words_as_it_read_its_own(folder):
    words = breeder.score(folder, ["t͡ʃaj", "tʃaɪ", "tʃ aj"]).words
    assert {word.segments for word in words} == {("t͡ʃ", "a", "j")}


def test_a_foreign_segment_costs_the_log_of_the_lexicons_size(folder):
    scores = breeder.score(folder, ["ɓama"])
    (broken,) = scores.violations()
    assert broken[0] == ("*ɓ (foreign)", 1, pytest.approx(math.log(4 * len(MANY) + 7 + 1)))
    assert scores.harmony[0] == pytest.approx(-sum(n * w for _, n, w in broken), abs=1e-3)


def test_every_row_is_scored_or_reported_and_text_stays_text(folder, save):
    words = save("word\trating\tnote\npama\t-1\t=1+1\np%\t2\n-ta\t3\n*lla\t0\npina\tNA")
    done = CliRunner().invoke(main, ["score", str(folder), str(words), "--ratings", "rating"])
    rows = [line.split("\t") for line in done.stdout.splitlines()[1:]]
    assert [row[0] for row in rows] == ["pama", "p%", " -ta", "*lla", "pina"]
    assert [bool(row[1]) for row in rows] == [True, False, True, True, True]
    assert rows[0][2:4] == ["-1", " =1+1"]
    assert re.search(r"(?s)1 of 5 words cannot be read.*row 3.*\(3 words\)", done.stderr)


def test_a_tone_language_has_its_segments_and_tones_listed_apart(save):
    notes = read_lexicon(save("x\tm aː n ˧\ny\tm a ˨˩ n a ˧\n")).notes
    assert notes[:2] == [
        "4 segments, the commonest first: m n a aː",
        "2 tones, the commonest first: a˧ a˨˩",
    ]


def test_english_diphthongs_add_no_segments_of_their_own():
    words = ["D EY1", "G OW1", "W AY1", "Y AA1 T", "K AW1", "B OY1", "B ER1 G ER0"]
    listed = read_lexicon(words, alphabet="ARPAbet")
    assert {"".join(word.segments) for word in listed.words} == {
        *("de", "ɡo", "wɑj", "jɑt", "kɑw", "bɔj", "bɚɡɚ")
    }
    assert not listed.chart.distinctions
    elsewhere = read_lexicon(["deɪ", "ɡoʊ", "waɪ", "jɑt", "bet"])
    assert "ɪ̯" in elsewhere.chart.inventory
