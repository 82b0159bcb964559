"""Writing constraints, and reading them as people type them."""

import contextlib
import random
import re
import unicodedata

import pytest
from support.random_trees import random_tree, random_word

from phonology import IPA, Chart, InputError, Tree, marks, parse, read_word
from phonology.features.ipa import DIACRITICS

_SYMBOLS = """V C N X a: p' ' 0 @ # $ . ^ ? ! + - * g ɡ β σ t_h t_0 n= AH0 AH1
    on tier Max sigma omega alpha nucleus voice Coda e₁ a…b é o\u0301"""
_FEATURES = """syll|voice|voiced|Voice|sigmatic|on|tier|alpha|nucleus|root|F_1|2nd|αβ|±|V
    |spread gl.|[back]|+ATR|high/low|arrière|FΔ"""
AWKWARD_SYMBOLS, AWKWARD_FEATURES = _SYMBOLS.split(), _FEATURES.split("|")


def awkward_chart(rng):
    return Chart({s: {f: rng.choice("+-0") for f in AWKWARD_FEATURES} for s in AWKWARD_SYMBOLS})


def assert_round_trips(tree):
    for text in (tree.notation(), tree.notation(ascii=True)):
        assert parse(text, tree.chart) == tree, text


def test_random_trees_round_trip():
    rng = random.Random(0)
    for _ in range(1500):
        tree = Tree.from_genome(random_tree(rng).genome)
        assert_round_trips(tree)
        assert tree.notation(ascii=True).isascii()


def test_every_segment_and_random_words_round_trip():
    rng = random.Random(1)
    for word in [*IPA.table, *(random_word(rng, n) for n in range(1, 65, 7))]:
        assert_round_trips(Tree.from_word(word))
        assert marks(Tree.from_word(word), word) == 1


def test_awkward_charts_round_trip():
    rng = random.Random(2)
    for _ in range(3):
        chart = awkward_chart(rng)
        for symbol in AWKWARD_SYMBOLS:
            assert read_word(f"{symbol} {symbol}", chart).segments == (symbol, symbol)
            assert_round_trips(Tree.from_word(f"{symbol} {symbol}", chart))
        for _ in range(150):
            assert_round_trips(random_tree(rng, chart, AWKWARD_SYMBOLS))


def test_a_class_node_may_start_like_sigma():
    chart = Chart({"a": {"low": "+"}}, {"Root": ["sigmatic"], "sigmatic": ["low"]})
    for text in ("*[sigmatic]", "*[sigmatic₁][sigmatic₁]", "*[σ[sigmatic]"):
        assert str(parse(text, chart)) == text
        assert_round_trips(parse(text, chart))


def test_a_charts_segments_win_over_cover_symbols_and_ascii_signs():
    symbols = ["N", "0", "p'", "'", "$", "#", "@"]
    chart = Chart({symbol: {"syll": "-", f"f{n}": "+"} for n, symbol in enumerate(symbols)})
    for symbol in symbols:
        typed = symbol.replace("#", "[#]")
        assert marks(parse(f"*{typed}", chart), f"{symbol} {' '.join(chart.table)}") == 2


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("*[+voice, −Sonorant]#", "*[-son +voice] #"),
        ("*[+voice-son]]ω", "*[-son +voice] #"),
        ("-[ + voice ]", "*[+voice]"),
        ("*[+Labial]", "*[Lab]"),
        ("*[+spread glottis -ATR]", "*[+sg -tense]"),
        ("*[C +voice]", "*[-syll +voice]"),
        ("*[C₁ +voice] X=1", "*[-syll +voice]₁ []₁"),
        ("*[t +voice]", "*d"),
        ("*Ṽ V:", "*[+syll +nas][+syll +long]"),
        ("*a.i", "*a ]σ [σ i"),
        ("*a$i", "*a ]σ [σ i"),
        ("*[+voice]$", "*[+voice]]σ"),
        ("*pt]_sigma", "*p t ]σ"),
        ("*σ[pt", "*[σ p t"),
        ("*[pat]σ", "*[σ p a t ]σ"),
        ("*[σ pat]", "*[σ p a t ]σ"),
        ("*#[σ p", "*# [σ p"),
        ("*[ω σ ]ω", "*# σ #"),
        ("*ˈə", "*ˈ[σ … ə … ]σ"),
        ("*'sigma sigma", "*ˈσ σ"),
        ("*s...ʃ", "*s … ʃ"),
        ("*[αPlace][-alpha place]", "*[Place₁][Place≠₁]"),
        ("*[β voice][β]", "*[βvoice] β"),
        ("*ga", "*ɡ a"),
        ("+ω", "+ω"),
        ("*aa ON  TIER V", "*a a on tier [+syll]"),
        ("Max-IO", "Max"),
        ("IDENT-IO[±Voice]", "Ident(voice)"),
    ],
)
def test_spellings(typed, meant):
    assert str(parse(typed)) == meant
    assert parse(unicodedata.normalize("NFD", typed)) == parse(typed)


@pytest.mark.parametrize(
    ("typed", "explanation"),
    [
        ("*VC₀V", "on tier V"),
        ("*[αcor]", "Cor is a class node"),
        ("*[voice]", "voice needs a value"),
        ("*[+vioce]", "Did you mean 'voice'?"),
        ("*[+voice -voice]", "twice"),
        ("*[+voice/+nas]", "not a list of features"),
        ("*[±voice]", "Leave it out"),
        ("*[V -syll]", "another value for syll"),
        ("*[p t k]", "two segments"),
        ("*[+stress]", "stress belongs to a syllable"),
        ("*ˈV C", "stress belongs to a syllable"),
        ("*p'", "ejective"),
        ("*[+voice]σ", "a syllable's edge is ]σ"),
        ("*C]", "no partner"),
        ("*Coda", "looks like a name"),
        ("*voice", "[+voice]"),
        ("*s..ʃ", "three are a gap"),
        ("*(C)V", "Nothing is optional"),
        ("*C1C1", "C₁ or C=1"),
        ("*C₄", "one of 1, 2, 3"),
        ("*C₁ σ₁", "Index 1 is on both"),
        ("*C#C", "first or last"),
        ("*G", "cover symbols are X, C, V, N"),
        ("*VV on tier [αback]", "cannot have variables"),
        ("*", "nothing to match"),
        ("*" + "a " * 193, "limited to 192"),
    ],
)
def test_refusals_explain_themselves(typed, explanation):
    with pytest.raises(InputError, match=re.escape(explanation)):
        parse(typed)


PIECES = [
    *"[][]σσ#….$ˈˌ'^∅ω0*+-αβ₁₂₀=≠!_,;()/→CVXNpatʃgːʰⁿ\u0361\u0303\u0301\u200b\ud800\n\t   ",
    *("[σ", "]σ", "sigma", "...", "[+voice]", "[Place", "nas", "nucleus", "alpha ", " on tier "),
    *("Ident(", "Max", "->", "=1", "!=2", "[+voice", "-son]"),
]


@pytest.mark.parametrize("chart", [IPA, awkward_chart(random.Random(3))], ids=["IPA", "awkward"])
def test_any_text_is_read_or_refused(chart):
    rng, accepted = random.Random(4), 0
    for _ in range(8000):
        text = "".join(rng.choices(PIECES, k=rng.randint(0, 7)))
        with contextlib.suppress(InputError):
            Tree.from_word(text, chart)
        try:
            tree = parse(text, chart)
        except InputError:
            continue
        assert_round_trips(tree)
        accepted += 1
    assert accepted > 300


@pytest.mark.parametrize("start", ["", "*[", "*[+voice", "Ident(", "*C"])
def test_long_repetitive_text_is_refused(start):
    for piece in [*" [(-_1₁=aːⁿ\u0303.", "[sigma", "+a ", "t\u0361"]:
        for read in (parse, read_word):
            with pytest.raises(InputError):
                read(start + piece * (20_000 // len(piece)) + "%")


@pytest.mark.parametrize("segment", ["pʰ", "aː", "kʷ", "ã", "t̪", "n̥", "tʲʰ", "a̰", "t͡ʃʼ"])
def test_a_segment_with_diacritics_is_written_as_its_symbol(segment):
    assert str(parse(f"*{segment}#")) == f"*{segment} #"


def test_every_letter_with_diacritics_round_trips():
    rng = random.Random(4)
    for letter in IPA.table:
        for count in (1, 2, 3):
            if symbol := IPA.symbol(letter + "".join(rng.sample(sorted(DIACRITICS), count))):
                assert_round_trips(Tree.from_word(f"{symbol} {symbol}"))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("*[+voice", "closing bracket"),
        ("*[+nas [-voice]", "closing bracket"),
        ("*ǝ", "latin small letter schwa"),
        ("*š", "write ʃ"),
    ],
)
def test_a_slip_of_the_keyboard_is_named(text, complaint):
    with pytest.raises(InputError, match=complaint):
        parse(text)


def test_common_abbreviations_of_features():
    assert parse("*[+del rel][-bk]") == parse("*[+delrel][-back]")
