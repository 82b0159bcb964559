"""The constraints that phonologists write, with their marks worked out."""

import random
import re

import pytest
from support.oracle import oracle_marks
from support.random_trees import random_candidate, rich_tree, rich_word

from phonology import (
    IPA,
    Chart,
    Hierarchy,
    InputError,
    Level,
    Tree,
    footings,
    from_graphml,
    from_json,
    mark_table,
    marks,
    matches,
    parse,
    read_word,
)
from phonology.trees.exchange import to_graphml, to_json

VOICED = "[-son +voice]"
WORKED = {
    "FtBin": ("*(σ{light})", {"(ˈpa)ta": 1, "(ˈpan)ta": 0, "(ˈpa.ta)": 0, "(ˌpa)(ˈta)": 2}),
    "Parse-σ": ("*σ{unfooted}", {"(ˈpa.ta)ki": 1, "pa(ˈta)ki": 2, "(ˈpa.ta)": 0, "ˈpa.ta": 2}),
    "Trochee": ("*(σ{unstressed} …)", {"(ˈpa.ta)": 0, "(pa.ˌta)(ki.ˈna)": 2, "pa(ˈta)": 0}),
    "Iamb": ("*(… σ{unstressed})", {"(ˈpa.ta)ki": 1, "(pa.ˈta)ki": 0, "(ˈpa)ta": 0}),
    "NonFinality": ("*Ft #", {"(ˈpa.ta)": 1, "(ˈpa.ta)ki": 0}),
    "NonFinality of stress": ("*σ{stressed} #", {"ˈpa.ˌta": 1, "ˈpa.ta": 0}),
    "Weight-to-Stress": ("*σ{unstressed heavy}", {"ˈpa.tan.kiː": 2, "ˈpan.ta": 0, "ˈpa.tai̯": 1}),
    "Stress-to-Weight": ("*σ{stressed light}", {"ˌpa.ˈta": 2, "ˈpaː.ta": 0, "ˈpa.tːa": 0}),
    "*Clash": ("*σ{stressed} σ{stressed}", {"ˌpa.ˌta.ˈki": 2, "ˌpa.ta.ˈki": 0}),
    "*Lapse": ("*σ{unstressed} σ{unstressed}", {"ˈpa.ta.ki.na": 2, "ˈpa.ta.ˌki": 0}),
    "Leftmost": ("*Ft … ˈFt", {"(ˌpa.ta)(ˈki.na)": 1, "pa(ˈta)(ˌki.na)": 0}),
    "Rightmost": ("*ˈFt … Ft", {"(ˌpa.ta)(ˈki.na)": 0, "(ˈpa)(ˌta)(ˌki.na)": 2}),
    "Main stress left": ("*σ … ˈσ per pair", {"pa.ta.ki.ˈna": 3, "ˈpa.ta": 0}),
    "Main stress right": ("*ˈσ … σ", {"ˈpa.ta.ki.na": 3, "pa.ˈta": 0}),
    # 0 + 2 + 4 syllables stand before the three feet, and 5 + 3 + 1 after them.
    "AllFeetLeft": ("*σ … Ft per pair", {"(ˈpa.ta)(ˌki.na)(ˌmu.lo)sa": 6, "(ˈpa.ta)ki": 0}),
    "AllFeetRight": ("*Ft … σ per pair", {"(ˈpa.ta)(ˌki.na)(ˌmu.lo)sa": 9, "pa(ˈta.ki)": 0}),
    "*Superheavy": ("*σ{superheavy}", {"paːn.tan": 1, "pant": 1, "paː.tːa": 1}),
    "OCP(H)": ("*H H on tier T", {"pá.tá.kí": 2, "pá.tà.kí": 0, "pá.ta.kí": 1, "pan˥ta55": 1}),
    "*Contour": ("*[+contour]", {"pǎ.tâ": 2, "ma˧˥": 1, "ma²¹⁴": 1, "ma˥˥": 0, "pá.ta": 0}),
    "No rise on a light syllable": ("*[+rise]{light}", {"mǎ": 1, "mǎː": 0, "man35": 0, "mâ": 0}),
    "Specify tone": ("*[+syll -Tone]", {"pá.ta.ki": 2}),
    "Across a boundary": ("*[+nas] + [-voice]", {"pan+ta": 1, "panta": 0, "panta+n+ka": 1}),
    "Lyman's Law": (
        f"*[Morph … {VOICED} … {VOICED} … ]Morph{{root}}",
        {"gaze": 1, "√kagi+√gata": 0, "√kaze+baga": 0, "o+√baga": 1},
    ),
    "Max-V": ("Max([+syll])", {"pata → pt": 2, "pat → pa": 0, "pa → pe": 0}),
    "Max-C": ("Max([-syll])", {"pata → pt": 0, "pat → a": 2}),
    "Dep-V": ("Dep([+syll])", {"pt → pat": 1, "a → ta": 0}),
    "Ident(voice) in onsets": (
        "Ident(voice){onset}",
        {"bad → pat": 1, "bad+a → bat+a": 1, "bad → bat": 0},
    ),
    "Ident(back) in roots": ("Ident(back){root}", {"√ku+ni → ky+nu": 1, "√ku+ni → kunu": 0}),
    "Max in affixes": ("Max{affix}", {"pat+ta → pat+a": 1, "pat+ta → pa+ta": 0, "pat+s → pat": 1}),
    "*Map(p, v)": ("*p→v", {"apa → ava": 1, "aba → ava": 0, "apa → aba": 0}),
    "Linearity": ("Linearity", {"apta → atpa": 1, "apta → apta": 0, "apta → ata": 0}),
    "Ident(Tone)": ("Ident(Tone)", {"pá.ta → pà.tá": 2, "pá → pé": 0}),
    "A context in the input": ("*k /i/", {"aki → ak": 1, "aki → ake": 1, "ake → aki": 0}),
    "No coronal": ("*[-syll -Cor]]σ", {"pak.tan.mah": 2}),
}


@pytest.mark.parametrize("name", WORKED)
def test_marks(name):
    text, expected = WORKED[name]
    assert str(parse(text)) == text
    assert {word: marks(text, word) for word in expected} == expected
    assert {word: oracle_marks(parse(text), word) for word in expected} == expected
    assert {word: len(matches(parse(text), word)) for word in expected} == expected


def test_metathesis_is_one_edit_unless_it_is_switched_off():
    names, plain = ["Linearity", "Max", "Dep"], IPA.with_hierarchy(Hierarchy(metathesis=False))
    assert mark_table(names, "apta → atpa").T.tolist() == [[1, 0, 0]]
    assert mark_table(names, "apta → atpa", plain).T.tolist() == [[0, 1, 1]]


@pytest.mark.parametrize(("codas", "heavy"), [("all", 4), ("sonorant", 3), ("none", 2)])
def test_which_codas_count(codas, heavy):
    chart = IPA.with_hierarchy(Hierarchy(moraic_codas=codas))
    assert marks(parse("*σμμ", chart), "pat.kan.paː.taj.ka") == heavy


def test_a_count_of_pairs_stops_at_127():
    assert marks("*σ … σ per pair", "a" * 16) == 120
    assert marks("*σ … σ per pair", "a" * 64) == 127


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("*σ́σ́", "*σ{stressed} σ{stressed}"),
        ("*(σ̆μ σ_μμ)", "*(σ{unstressed light} σ{heavy})"),
        ("*[Ft σ σ]", "*(σ σ)"),
        ("*(CV.CV)", "*([σ[-syll][+syll]]σ [σ[-syll][+syll]]σ)"),
        ("*[ωp", "*# p"),
        ("*ˌσ#", "*ˌσ #"),
        ("*sigma{unparsed, heavy}", "*σ{heavy unfooted}"),
        ("*V+V", "*[+syll] + [+syll]"),
        ("*C+", "*[-syll]]Morph"),
        ("*[-cor]", "*[-Cor]"),
        ("*[V H]", "*[+syll H]"),
        ("*á", "*á"),
        ("Max-V", "Max([+syll])"),
        ("DEP-IO(C)", "Dep([-syll])"),
        ("Max[+nas]", "Max([+nas])"),
        ("*V -> 0", "Max([+syll])"),
        ("*X→∅", "Max"),
        ("*Map(p, v)", "*p→v"),
        ("*[~voice]{onset}", "Ident(voice){onset}"),
        ("*[V Δback]", "*[+syll Δback]"),
        ("*V X→∅", "*[+syll] X→∅"),
    ],
)
def test_other_spellings(typed, meant):
    assert str(parse(typed)) == meant


@pytest.mark.parametrize(
    ("typed", "explanation"),
    [
        ("*C(C)V", "Nothing is optional"),
        ("*σ{hevy}", "Did you mean 'heavy'"),
        ("*σ{heavy light}", "both heavy and light"),
        ("*a{p,t}", "either-or"),
        ("*[Morph σ ]Morph", "Syll cannot hang from Morph"),
        ("*Ft₁ Ft₁", "cannot have an index"),
        ("*[-cor +ant]", "absent"),
        ("*[Place -cor]", "needs a feature below Place"),
        ("*p→", "an arrow joins"),
        ("*p → b / V _ V", "not a rule"),
        ("Max(pa)", "one segment"),
    ],
)
def test_refused_constraints(typed, explanation):
    with pytest.raises(InputError, match=re.escape(explanation)):
        parse(typed)


def test_every_tree_reads_back():
    rng = random.Random(0)
    for number in range(1200):
        tree = rich_tree(rng, faithful=0.5 * (number % 2), width=3)
        assert parse(str(tree)) == tree, tree
        assert tree.notation(ascii=True).isascii()
        assert parse(tree.notation(ascii=True)) == tree, tree
        assert Tree.from_view(tree.view()) == tree
        if number < 40:
            assert from_json(to_json(tree)) == from_graphml(to_graphml(tree)) == tree


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("pa.ˌta.ˈki", "pa.ˌta.ˈki"),
        ("ˈ(pata).ki", "(ˈpa.ta)ki"),
        ("ˈpaˈta", "ˈpa.ˈta"),
        ("pát̚.tàː", "pát̚.tàː"),
        ("kaːn˩˩˦aː˧", "kaːn˩˩˦.aː˧"),
        ("mai˧˥ta", "mai˧˥.ta"),
        ("m a n 35", "man35"),
        ("ni²¹⁴⁻³⁵xau̯²¹⁴", "ni³⁵.xau̯²¹⁴"),
        ("pat+a", "pa.t+a"),
        ("√a+pat", "√a+.pat"),
        ("pat+a → padə", "pa.d+ə"),
        ("√a+pat → a+bat", "√a+.bat"),
    ],
)
def test_words(typed, meant):
    assert read_word(typed).transcription("", IPA) == meant


@pytest.mark.parametrize(
    ("typed", "explanation"),
    [
        ("(ˈpa.ta", "not closed"),
        ("((ˈpa)ta)", "nested"),
        ("pa()ta", "empty"),
        ("ˈbɒt(ə)l", "no stressed syllable"),
        ("ˈwɔːtə(ɹ)", "no vowel"),
        ("ša", "write ʃ"),
        ("˥pa", "follows its vowel"),
        ("pst˥", "follows no vowel"),
    ],
)
def test_refused_words(typed, explanation):
    with pytest.raises(InputError, match=re.escape(explanation)):
        read_word(typed)


def test_a_digit_in_a_charts_own_symbol_is_no_tone():
    chart = Chart({"AA1": {"syll": "+"}, "T": {"syll": "-"}})
    word = read_word("T AA1 T", chart)
    assert word.transcription(" ") == word.transcription(" ", chart) == "T AA1 T"


def test_every_word_reads_back_and_marks_itself():
    rng = random.Random(1)
    for _ in range(300):
        word = read_word(rich_word(rng, rng.randint(1, 12)))
        assert read_word(word.transcription(" "))[1:] == word[1:], word.text
        assert marks(Tree.from_word(word), word) == 1


def test_each_mark_has_a_place():
    rng = random.Random(2)
    for _ in range(150):
        tree, word = rich_tree(rng, faithful=0.3), random_candidate(rng, rng.randint(2, 7))
        assert len(matches(tree, word)) == marks(tree, word), (tree, word)
    assert matches(parse("*σ … Ft per pair"), "pa.ta(ˈki)") == [[0, 1, 4, 5], [2, 3, 4, 5]]
    assert matches(parse("*V→∅ t"), "pata → pta") == [[1]]


def test_footings():
    every = [word.transcription() for word in footings(read_word("pata"), restress=True)]
    assert sorted(every) == sorted(
        ["pa(ˈta)", "(ˈpa)ta", "(ˈpa)(ˌta)", "(ˌpa)(ˈta)", "(ˈpa.ta)", "(pa.ˈta)"]
    )
    for word in footings(read_word("ˌpa.ta.ki.ˈna+n")):
        assert read_word(word.transcription())[1:] == word[1:]


def test_the_phrase_is_a_row_in_the_table():
    top, *others = Hierarchy().levels
    phrase = Level("Phrase", "φ", "phi", "|", ("PrWd",))
    chart = IPA.with_hierarchy(Hierarchy((phrase, top, *others)))
    words = ["(ˈpa.ta)#(ˈa.kin)", "pat#ka#ˈa", "(ˈpa)(ˌta)ki"]
    expected = {
        "*[+syll]]ω [ω [+syll]": [1, 1, 0],  # hiatus between words
        "*[-syll]]ω": [1, 1, 0],
        "*[-syll] |": [1, 0, 0],
        "*[ω σ ]ω": [0, 3, 0],
        "*[ω … Ft Ft … ]ω": [0, 0, 1],
        "*ω{nonhead} ω": [0, 2, 0],
    }
    assert mark_table(expected, words, chart).tolist() == list(expected.values())
    assert [str(parse(text, chart)) for text in expected] == list(expected)
    assert parse("*V#V", chart) == parse(next(iter(expected)), chart)
    assert read_word(words[0], chart).transcription("", chart) == words[0]

    rng = random.Random(3)
    phrases = [" # ".join(rich_word(rng, rng.randint(1, 5)) for _ in range(3)) for _ in range(8)]
    trees = [rich_tree(rng, chart) for _ in range(100)]
    table = mark_table(trees, phrases).tolist()
    assert table == [[oracle_marks(tree, text) for text in phrases] for tree in trees]
    assert all(parse(str(tree), chart) == tree for tree in trees)
    assert from_json(to_json(trees[0])) == trees[0]


@pytest.mark.parametrize("head", ["first", "last"])
def test_a_head_rule(head):
    top, _, *others = Hierarchy().levels
    chart = IPA.with_hierarchy(
        Hierarchy((top, Level("Ft", "Σ", "Ft", "<>", ("Syll",), head), *others))
    )
    assert matches(parse("*ˈΣ", chart), "a<pa><ta>ki") == [[1, 2] if head == "first" else [3, 4]]
