import random
from itertools import product

import pytest
from support.random_trees import CONSONANTS, VOWELS, random_tree, random_word

from phonology import (
    IPA,
    Chart,
    Evidence,
    Hierarchy,
    Tree,
    describe,
    generalise_alike,
    marks,
    parse,
)

CVC = Evidence(map("".join, product("ptbdsmn", "aiu", "ptbdsmn")))
SYLLABLES = ["pa", "ti", "bu", "pat", "mid", "sun", "a"]
TWO_SYLLABLES = Evidence(map(".".join, product(SYLLABLES, repeat=2)))


@pytest.mark.parametrize(
    ("bred", "shown", "name"),
    [
        ("*[σ … [Rad][-delrel +voice] … ]σ", "*[-son +voice]]σ", "Final devoicing"),
        ("*[nucleus]{heavy}", "*C]σ", "NoCoda"),
        ("*[σ [nucleus]", "*[σ V", "Onset"),
        ("*[][] on tier [+nas]", "*[+nas] … [+nas]", "OCP(+nas)"),
        ("*[+nas]{coda}", "*[+nas]]σ", ""),
    ],
)
def test_the_tree_is_shown_as_a_phonologist_would_write_it(bred, shown, name):
    description = describe(parse(bred), TWO_SYLLABLES)
    assert (description.tree, description.name) == (parse(shown), name)


@pytest.mark.parametrize(
    ("tree", "words", "shown", "name"),
    [
        ("*σ{unstressed heavy}", TWO_SYLLABLES, "*C]σ", "NoCoda"),
        ("*σ{unstressed heavy}", ["ˈpan.ta", "pan.ˈta", "ˈpa.ta"], "*σ{unstressed heavy}", "WSP"),
        ("*σ{unfooted}", ["pa", "pa.ta", "pan"], "*σ", "*Struc(σ)"),
        ("*[+nas][-voice]", ["an.ta", "a.ta", "am.pa", "at.pa"], "*[+nas]", ""),
        ("Ident(voice){onset}", ["ba → pa", "ba → ba", "sap → zap"], "Ident(voice)", ""),
    ],
)
def test_a_name_is_given_only_where_the_words_could_show_it(tree, words, shown, name):
    description = describe(parse(tree), words)
    assert (description.tree, description.name) == (parse(shown), name)


@pytest.mark.parametrize(
    ("bred", "shown"),
    [
        ("*[]₁ []₁ on tier [+approx -syll]", "*[αlat][αlat] on tier [-syll +son]"),
        ("*[Dor][-back]", "*[-syll Dor][-back]"),
        ("*[-cont -voice Lab] #", "*p #"),
    ],
)
def test_classes_and_variables_are_put_plainly(bred, shown):
    words = Evidence(map("".join, product("pbftklr", "iu", "pbftklr", ["i", "u", ""])))
    assert describe(parse(bred), words).tree == parse(shown)


def test_it_says_when_the_tree_is_one_of_several():
    description = describe(parse("*V[-cont -nas +voice]#"), CVC)
    assert description.name == "Final devoicing"
    assert parse("*[-son +voice]#") in description.others
    assert not any(generalise_alike(description.tree, each, CVC) for each in description.others)
    assert describe(parse("*[+nas]"), TWO_SYLLABLES).others == []
    assert list(map(str, description.classes)) == ["[-son +voice] = {b, d}"]


def test_an_exact_description_needs_no_losers_and_keeps_the_hypothesis():
    lexicon = ["pa.ta", "bi.mu", "da.sat"]
    assert describe(parse("*[-delrel +voice]]σ"), lexicon, exact=True).name == "Final devoicing"
    assert describe(parse("*[+nas] #"), CVC, exact=True).tree == parse("*[+nas] #")
    assert describe(parse("*V[Lab +nas]#"), CVC, exact=True).tree == parse("*V[Lab +nas]#")


@pytest.mark.parametrize("exact", [False, True])
def test_what_is_shown_has_the_same_marks_and_sign(exact):
    rng = random.Random(1)
    words = Evidence(random_word(rng, rng.randint(1, 8)) for _ in range(200))
    for _ in range(40):
        tree = Tree.from_genome(random_tree(rng).genome)
        shown = describe(tree, words, exact).tree
        assert words.same_marks(tree.genome, [shown.genome]) and shown.sign == tree.sign
        assert parse(str(shown)) == shown


def test_a_textbook_tree_is_on_the_given_chart_and_may_be_edited():
    words = ["ˈpaː.ta", "paː.ˈta", "ˈpa.ta"]
    for codas, expected in ("all", 1), ("none", 0):
        chart = IPA.with_hierarchy(Hierarchy(moraic_codas=codas))
        shown = describe(parse("*σ{unstressed heavy}", chart), words)
        assert (shown.name, marks(shown.tree, "pan.ˈta")) == ("WSP", expected)
        shown.tree.nodes[1]["properties"] = "light"


@pytest.mark.parametrize(
    ("bred", "shown"),
    [
        ("*[+contour]", "*[+contour]"),  # no segment is in this class
        ("*[αfront][αround]", "*[αback][-αround]"),
        ("*[αsyll +approx]", "*[αsyll +son]"),
    ],
)
def test_respelling_keeps_the_meaning(bred, shown):
    assert Evidence(["pi", "tu"]).respell.tree(parse(bred)) == parse(shown)


def test_respelling_changes_no_mark_on_any_inventory():
    rng = random.Random(2)
    for _ in range(8):
        consonants, vowels = rng.sample(CONSONANTS, 4), rng.sample(VOWELS, 2)
        words = Evidence(random_word(rng, 5, consonants, vowels) for _ in range(200))
        for _ in range(25):
            tree = random_tree(rng, width=1, variables=0.7)
            assert words.same_marks(tree.genome, [words.respell(tree.genome)]), tree


def test_a_tree_of_many_classes_is_respelled():
    tree = parse("*" + "[-delrel +voice][Rad]" * 8)
    assert describe(tree, CVC).tree == parse("*" + "[-son +voice][+high]" * 8)


def test_a_chart_without_familiar_features_is_described_too():
    chart = Chart({"X": {"odd": "+"}, "Y": {"odd": "-"}})
    tree = parse("*[][] on tier [+odd]", chart)
    assert describe(tree, ["X Y X", "X Y", "X X"]).tree == parse("*[+odd] … [+odd]", chart)
