import random
import tomllib
from importlib.resources import files

import networkx as nx
import numpy as np
import pytest
from support.random_trees import random_candidate, random_tree, random_word, rich_tree

from phonology import (
    IPA,
    Chart,
    Evidence,
    Hierarchy,
    InputError,
    Level,
    Tree,
    distinguishing_word,
    generalise_alike,
    gloss,
    is_more_general,
    mark_table,
    more_general,
    parse,
    simplify,
    simplify_all,
    textbook_constraints,
    textbook_names,
    variants,
)
from phonology.describing import evidence as evidence_module
from phonology.trees.pruning import prunings

SHAPES = [("ptk", "bdg"), ("bdg", "ptk")]
STIMULI = Evidence(a + v + b for x, y in SHAPES for a in x for v in "iɪeɛuʊ" for b in y)
RNG = random.Random(0)
LEXICON = Evidence(random_word(RNG, RNG.randint(1, 10)) for _ in range(1500))
TREES = [Tree.from_genome(random_tree(RNG).genome) for _ in range(200)]


def marks(trees, evidence=LEXICON):
    return evidence.marks([tree.genome for tree in trees])


def names(text, words):
    return [str(name) for name in textbook_names([parse(text)], words)[0]]


@pytest.mark.parametrize(
    ("raw", "simplest"),
    [
        ("*#[σ C [nucleus Place][-son -cont -voice]]σ#", "*[-voice]]σ"),
        ("*[σ[+voice Place] on tier [Lar]", "*[σ[+voice]"),
        ("+[σ … [+tense -nas] … ]σ", "+[+tense]"),
        ("*#σ#", "*ω"),
        ("*#ˈ[σ … [Dor][]]σ#", "*ˈσ"),
        ("Dep", "Dep"),
    ],
)
def test_junk_is_pruned(raw, simplest):
    assert simplify(parse(raw), STIMULI) == parse(simplest)


def test_variables_are_renamed_in_order():
    tree = parse("*[-γvoice Place≠₂][γvoice Place₂]")
    assert simplify(tree, LEXICON) == parse("*[αvoice Place₁][-αvoice Place≠₁]")


def test_simplest_forms_are_well_formed_and_keep_every_mark():
    simplest = simplify_all(TREES, LEXICON)
    assert (marks(simplest) == marks(TREES)).all()
    assert all(parse(str(tree)) == tree for tree in simplest)
    assert simplify_all(simplest, LEXICON) == simplest


def test_nothing_more_can_be_taken_from_the_graph():
    for tree in simplify_all(TREES[:80], LEXICON):
        edits = [(node, None) for node in tree if node != tree.root]
        removable = ("left", "right", "head", "skip", "index")
        edits += [(n, key) for n, data in tree.nodes(data=True) for key in data if key in removable]
        for node, key in edits:
            smaller = tree.copy()
            if key:
                del smaller.nodes[node][key]
            else:
                smaller.remove_nodes_from([node, *nx.descendants(tree, node)])
                for parent in smaller:
                    for first in smaller.dependents(parent)[:1]:
                        smaller.nodes[first].pop("skip", None)
            is_impossible = "∅" in str(smaller) and not marks([smaller]).any()
            assert is_impossible or (marks([smaller]) != marks([tree])).any(), (tree, smaller)


def test_result_depends_on_neither_the_batch_nor_the_sample(monkeypatch):
    together = simplify_all(TREES, LEXICON)
    assert [simplify(tree, LEXICON) for tree in TREES[:50]] == together[:50]
    monkeypatch.setattr(evidence_module, "SAMPLE_SIZE", 10)
    screened = Evidence(LEXICON.words)
    assert len(screened.sample.words) == 10
    assert simplify_all(TREES, screened) == together


def test_confounded_variants_are_apart_and_junk_is_merged():
    texts = [
        "*[σ[+voice]",
        "*[-voice]]σ",
        "*V[-voice -nas]]σ",
        "*[-voice]#",
        "*[+back]",
        "*[+round]",
    ]
    found = variants(map(parse, texts), STIMULI)
    assert [variant.members for variant in found] == [[1, 2], [4, 5], [0], [3]]


def test_trees_too_specific_for_random_words_are_still_told_apart():
    first, second = parse("*p i t u k e b"), parse("*p i t u k e [+voice -son]")
    assert not generalise_alike(first, second, STIMULI)
    assert generalise_alike(first, parse("*[-voice Lab -son] i t u k e b"), STIMULI)
    assert not generalise_alike(parse("*C"), parse("+C"), STIMULI)
    assert not generalise_alike(parse("Max"), parse("Dep"), STIMULI)


def test_made_up_words_find_what_a_lexicon_finds():
    few = Evidence(LEXICON.inventory)
    tested = 0
    for tree in TREES[:60]:
        for rows in prunings(tuple(map(tuple, tree.genome.tolist())), IPA.geometry):
            pair = [tree, Tree.from_genome(np.array(rows))]
            if np.ptp(marks(pair), axis=0).any():
                tested += 1
                word = distinguishing_word(*pair, few)
                assert word, pair
                assert np.ptp(mark_table(pair, [word.text])), (pair, word)
    assert tested > 200


def test_generality_is_as_defined():
    table = marks(TREES)
    expected = [[i for i, a in enumerate(table) if (a >= b).all() and (a > b).any()] for b in table]
    assert more_general(TREES, LEXICON) == expected


def test_the_papers_fell_swoop_constraint_is_more_general_than_its_parochial_one():
    general, parochial = parse("*[-voice]]σ"), parse("*[+tense][-voice]]σ")
    assert is_more_general(general, parochial, STIMULI)
    assert not is_more_general(parochial, general, STIMULI)
    assert not is_more_general(general, general, STIMULI)


def test_every_textbook_constraint_is_its_own_name():
    known = textbook_constraints(IPA)
    for (name, _), found in zip(known, textbook_names([t for _, t in known], STIMULI), strict=True):
        assert name in map(str, found)


def test_every_listed_form_can_be_read():
    listed = tomllib.loads((files("phonology.describing") / "textbook.toml").read_text("utf-8"))
    for forms in listed.values():
        for form in forms:
            tree = parse(form.replace("{F}", "voice").replace("{N}", "Place"))
            assert tree in [known for _, known in textbook_constraints(IPA)]


def test_a_name_says_how_far_it_holds():
    assert names("*[-cont +voice]]σ", STIMULI) == ["Final devoicing (with these segments)"]
    assert "Final devoicing (on these words only)" in names("*[σ[-voice]", STIMULI)
    assert names("*[-βback][βback] on tier V", STIMULI) == ["Vowel harmony(back)"]
    harmony = names("*[αback][][-αback]", ["pipi", "pipu", "pupi", "pupu"])
    assert "Vowel harmony(back) (on these words only)" in harmony


def test_coincidences_earn_no_name():
    assert names("*ω", STIMULI) == names("*[+lat]", STIMULI) == names("+C]σ", STIMULI) == []
    assert not [name for name in names("*[-son Dor]", STIMULI) if "Agree" in name]


def test_names_on_a_flat_chart():
    table = {"b": "--+", "p": "---", "a": "+++"}
    features = ["syllabic", "sonorant", "voiced"]
    chart = Chart({s: dict(zip(features, signs, strict=True)) for s, signs in table.items()})
    tree = parse("*[-sonorant +voiced]]σ", chart)
    assert str(textbook_names([tree], ["pab", "bap"])[0][0]) == "Final devoicing"
    with pytest.raises(InputError, match="same feature chart"):
        simplify(tree, STIMULI)


@pytest.mark.parametrize("words", [[], "pat"])
def test_words_must_be_a_list_of_some(words):
    with pytest.raises(InputError, match="words"):
        simplify(parse("*C"), words)


CANDIDATES = Evidence(random_candidate(RNG, RNG.randint(1, 9)) for _ in range(500))
RICH_TREES = [rich_tree(RNG, faithful=0.5 * (number % 2)) for number in range(200)]


def test_every_pruning_is_a_smaller_well_formed_tree():
    for tree in RICH_TREES:
        for rows in prunings(tuple(map(tuple, tree.genome.tolist())), IPA.geometry):
            smaller = Tree.from_genome(np.array(rows))
            assert Tree.from_view(smaller.view()) == smaller, tree
            assert smaller.complexity <= tree.complexity and smaller != tree


def test_feet_tones_morphemes_and_inputs_are_pruned_only_where_idle():
    simplest = simplify_all(RICH_TREES, CANDIDATES)
    assert (marks(simplest, CANDIDATES) == marks(RICH_TREES, CANDIDATES)).all()
    assert all(parse(str(tree)) == tree for tree in simplest)


@pytest.mark.parametrize(
    ("raw", "words", "simplest"),
    [
        ("*(… σ{heavy unstressed} …)", ["(ˈpa.tan)", "(ˈpa.ta)", "(pa.ˈta)"], "*σ{heavy}"),
        ("*(σ{light footed})", ["(ˈpa)ta", "(ˈpa.ta)", "(ˈpan)"], "*(σ{light})"),
        ("*ˈσ … σ per pair", ["ˈpa.ta.ki", "pa.ˈta"], "*ˈσ … σ"),
        ("*[V H]{light}", ["pá.tà", "tá.ká"], "*[+startH]"),
        ("*[Morph … N]Morph{root} [Morph t", ["pan+ta", "panta", "pat+ta"], "*[+nas]]Morph"),
        ("*[C -cor]]σ", ["pap", "pat", "pak"], "*[-Cor]]σ"),
        ("*[-son Δvoice]{root}", ["bad → bat", "bad → bad", "pat → pat"], "Ident(voice)"),
        ("*[C Δvoice ΔLab]", ["bab → bat", "bab → bap", "pat → pat"], "Ident(Lab)"),
        ("*C→[+voice -son]#", ["bad → bad", "bat → bad", "bad → bat"], "*[+voice]#"),
    ],
)
def test_junk_of_every_kind_is_pruned(raw, words, simplest):
    assert simplify(parse(raw), words) == parse(simplest)


def test_made_up_words_find_what_rich_candidates_find():
    few, found = Evidence(CANDIDATES.inventory), []
    for tree in RICH_TREES[:30]:
        for rows in prunings(tuple(map(tuple, tree.genome.tolist())), IPA.geometry):
            pair = [tree, Tree.from_genome(np.array(rows))]
            if np.ptp(marks(pair, CANDIDATES), axis=0).any():
                found.append(word := distinguishing_word(*pair, few))
                assert not word or np.ptp(mark_table(pair, [word.text])), (pair, word)
    assert len(found) > 100
    assert found.count(None) <= len(found) / 50


def test_no_word_that_cannot_be_typed_parts_two_trees():
    words = ["u → (ˈeː.ˌu)+ta", "pan → (ˈpa)n"]
    assert generalise_alike(parse("*[σ V"), parse("*[σ [nucleus]"), words)


def test_new_words_have_only_the_structure_at_hand():
    pair = parse("*ˈσ#"), parse("*σ{stressed}#")
    assert generalise_alike(*pair, ["ˈpa.ta", "pa.ˈta"])
    assert "ˌ" in distinguishing_word(*pair, ["ˌpa.ˈta", "ˈpa.ta"]).text
    assert "+" in distinguishing_word(parse("*C"), parse("*C{root}"), ["pat"]).text
    assert "→" in distinguishing_word(parse("Max"), parse("Max-C"), ["pat → pa"]).text
    assert not generalise_alike(parse("Ident(voice)"), parse("*[-son Δvoice]"), ["bat → pat"])
    assert generalise_alike(parse("Max-V"), parse("Max([+son])"), ["bat → bt"])


@pytest.mark.parametrize(
    ("text", "name"),
    {
        "*(σμ)": "FtBin",
        "*σ{unfooted}": "Parse-σ",
        "*(σ̆ …)": "Trochee",
        "*(… σ̆)": "Iamb",
        "*Ft#": "NonFinality",
        "*σ̆μμ": "WSP",
        "*σ́μ": "SWP",
        "*σ́σ́": "*Clash",
        "*σ̆σ̆": "*Lapse",
        "*Ft … ˈFt": "Main stress left",
        "*ˈσ … σ": "Main stress right",
        "*σ … Ft per pair": "AllFeetLeft",
        "*Ft … σ per pair": "AllFeetRight",
        "*H H on tier T": "OCP(H)",
        "*[+contour]": "*Contour",
        "*[Morph{root} … [-son +voice] … [-son +voice] … ]Morph": "Lyman's Law",
        "*V→∅": "Max-V",
        "*C→∅": "Max-C",
        "*[Δvoice]{onset}": "Ident-Onset(voice)",
        "*[Δback]{root}": "Ident-Root(back)",
        "*p→v": "*Map(p, v)",
        "*X{moved}": "Linearity",
    }.items(),
)
def test_textbook_names(text, name):
    assert names(text, STIMULI) == [name]


def test_bred_forms_get_the_textbook_names():
    assert names("*[+endH][+endH] on tier T", ["pátá", "pàtá", "pata"]) == [
        "OCP(H) (with these segments)"
    ]
    assert names("*[nucleus]{unstressed heavy}", ["ˈpatan", "ˈpata"])[0].startswith("WSP")
    assert "Max-V (with these segments)" in names("Max([+son])", ["bat → bt", "bat → bat"])


def test_no_name_speaks_of_structure_that_is_not_at_hand():
    assert names("*[nucleus]", ["pa", "pata"]) == ["*Struc(σ) (on these words only)"]


def test_a_further_level_is_simplified_glossed_and_probed():
    phrase = Level("Phrase", "φ", "phi", "|", ("PrWd",))
    chart = IPA.with_hierarchy(Hierarchy((phrase, *Hierarchy().levels)))
    words = ["pat#ka", "patka", "pa#kat", "pa#ta", "ta.pa"]
    tree = simplify(parse("*[ω … [σ … [C -voice]]σ]ω", chart), words)
    assert (str(tree), gloss(tree)) == ("*[-syll]]ω", "a consonant at the end of a word")
    assert gloss(parse("*ω{nonhead} |", chart)) == "a non-head phrase-final word"
    at_the_end = parse("*C |", chart)
    word = distinguishing_word(tree, at_the_end, ["pat"])
    assert np.ptp(mark_table([tree, at_the_end], [word.text])) and "#" in word.text
