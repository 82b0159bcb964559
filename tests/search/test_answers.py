"""What an answer says of itself is true."""

import random
from itertools import product

import pytest

import breeder
from breeder.search.alternations.problem import read_problem
from phonology.errors import InputError

QUICK = {"folds": 0, "restarts": 1}
PLURALS = "kæts dɔɡz bʌsəz dɪʃəz t͡ʃɪt͡ʃəz d͡ʒʌd͡ʒəz rozəz bʊks kʌps klɪfs bɛdz kæbz pɛnz bɛlz biz ʃuz"
ENGLISH = {word[:-1].removesuffix("ə"): word for word in PLURALS.split()} | {"fʊt": "fit"}
RUSSIAN = {"xlep": "xleba", "sat": "sada", "rok": "roɡa", "ras": "raza", "les": "lesa"}
RUSSIAN |= {"trup": "trupa", "sok": "soka", "dom": "doma"}


def paradigms(plurals):
    return [row for sg, pl in plurals.items() for row in ((sg, "sg", sg), (sg, "pl", pl))]


@pytest.fixture(scope="module")
def english():
    return breeder.solve(paradigms(ENGLISH), settings=QUICK)


def test_an_irregular_plural_is_one_exception_and_no_variant_of_its_singular(english):
    assert english.lexicon["stem", "fʊt"] == ("f", "ʊ", "t")
    assert "1 exception among 34 words" in " ".join(str(english).split())
    assert "Ident(Place)" not in map(str, english.grammar.trees)


def test_a_constraint_that_five_stems_need_is_no_accident(english):
    assert "accidents" not in str(english)


def test_an_input_is_in_one_pair_of_slashes(english):
    assert "\n/zæb+z/ " in str(breeder.why(english, ["/zæb+z/"]))


def test_a_dictated_affix_stays_though_another_is_cheaper():
    answer = breeder.solve(paradigms(RUSSIAN), settings=QUICK | {"underlying": {"pl": "-o"}})
    assert answer.lexicon["suffix", "pl"] == ("o",)
    assert not answer.exceptions


def test_a_dictated_affix_that_gives_no_word_is_refused():
    settings = QUICK | {"underlying": {"pl": "-amilukopi"}, "price": 1e5}
    with pytest.raises(InputError, match="derives a word of pl from -amilukopi"):
        breeder.solve(paradigms(RUSSIAN), settings=settings)


def test_two_stems_teach_devoicing_among_many_that_cannot_show_it():
    stems = ["".join(each) for each in product("bdɡptkmnl", "aiu", "lmnrptks")]
    plurals = {stem: f"{stem}a" for stem in stems} | {"tamap": "tamaba", "sulit": "sulida"}
    rows = paradigms(plurals) + [(sg, "du", f"{pl[:-1]}i") for sg, pl in plurals.items()]
    assert breeder.solve(rows, settings=QUICK).lexicon["stem", "sulit"][-1] == "d"


def test_misses_that_no_analysis_could_avoid_are_not_called_memorising():
    stems = {"bɛt": "d", "pɛt": "t", "krɑp": "b", "lɪp": "p", "hut": "d", "vut": "t", "mɑs": "z"}
    plurals = {stem: f"{stem[:-1]}{last}ən" for stem, last in (stems | {"jɑs": "s"}).items()}
    assert "NO PATTERN" not in str(breeder.solve(paradigms(plurals)))


def test_random_stress_saves_nothing_though_its_segments_are_given():
    chance, words = random.Random(0), []
    for syllables in list(product(["pa", "ti", "ku"], repeat=3))[:20]:
        at = chance.randrange(3)
        words.append(".".join("ˈ" * (n == at) + each for n, each in enumerate(syllables)))
    answer = breeder.solve([(word.replace("ˈ", ""), word) for word in words], settings=QUICK)
    text = " ".join(str(answer).split())
    assert "saves nothing" in text
    assert "sums over all the feet" in text


@pytest.mark.parametrize(
    ("plurals", "syllables"),
    [({"flaɪ": "flaɪz", "kaɪt": "kaɪts"}, 1), ({"fla": "flaɪ", "ka": "kaɪ"}, 2)],
)
def test_two_vowels_are_a_diphthong_unless_they_are_of_two_morphemes(plurals, syllables):
    forms = read_problem(paradigms(plurals)).forms
    assert {len(form.word.syllables()) for form in forms if form.cell == "pl"} == {syllables}
