import random

import pytest
from support.random_trees import CONSONANTS, VOWELS, random_tree, rich_tree

from phonology import Chart, Tree, gloss, marks, natural_classes, parse

GLOSSES = {
    "*[σ[-voice -son -cont Lab]": "a voiceless labial stop at the start of a syllable",
    "*#[σ[+syll -high -low]": "a mid vowel at the start of a word",
    "*[+nas][-voice]": "a nasal followed by a voiceless segment",
    "*C C]σ": "two consonants in a row, at the end of a syllable",
    "*s…ʃ": "[s] followed at any distance by [ʃ]",
    "*pʰ#": "[pʰ] at the end of a word",
    "*#σσ#": "a word of exactly two syllables",
    "*#σ#": "a monosyllable",
    "*ˈσ#": "a primary-stressed word-final syllable",
    "*ˈ[σ … [+syll -long]]σ": "a short vowel at the end of a primary-stressed syllable",
    "*σ₁σ₁": "a syllable followed by a syllable that is identical to it",
    "*V]σ[σ V": "a syllable that ends in a vowel, followed by a syllable that begins with a vowel",
    "*[+nas Place₁][Place≠₁]": "a nasal followed by a segment that differs from it in place",
    "*[-syll αvoice]V[-syll αvoice]": "a consonant followed by a vowel, then a consonant "
    "that agrees with the first segment named in voicing",
    "*[+syll αback -αround]": "a vowel whose [round] is opposite to its own [back]",
    "*#∅# on tier V": "a word with no vowels",
    "+[+lat]": "a reward for a lateral",
    "*ω": "any word",
    "Max": "a deleted segment",
    "Ident(voice)": "a segment that differs from its input in voicing",
    "*(σ{light})": "a foot that consists of just a light syllable",
    "*(… σ{unstressed})": "an unstressed syllable at the end of a foot",
    "*ˈFt#": "a word-final head foot",
    "*σ{unstressed heavy}": "an unstressed heavy syllable",
    "*σ{stressed} σ{stressed}": "two stressed syllables in a row",
    "*ˌσ#": "a secondary-stressed word-final syllable",
    "*σ … Ft per pair": "a syllable followed at any distance by a foot, with a mark for each pair",
    "*H H on tier T": "two high tones in a row, looking only at tones",
    "*[+rise]{light}": "a rising tone in a light syllable",
    "*V̀#": "a low-toned vowel at the end of a word",
    "*[V -Tone]": "a toneless vowel",
    "*[C -cor]{coda}": "a non-coronal consonant in a coda",
    "*V+V": "a morpheme that ends in a vowel, followed by a morpheme that begins with a vowel",
    "*[Morph … N … N … ]Morph{root}": "a nasal consonant followed at any distance by "
    "a nasal consonant, within a root",
    "*V{final affix}": "a vowel at the end of an affix",
    "Max-V": "a deleted vowel",
    "Dep(ʔ)": "an inserted [ʔ]",
    "Ident(voice){onset}": "a segment in an onset that differs from its input in voicing",
    "*p→v": "[v] that comes from /p/",
    "*k /i/": "[k] followed by an underlying /i/",
    "Linearity": "a segment that metathesis has moved to the left",
}


@pytest.mark.parametrize(("text", "english"), GLOSSES.items())
def test_gloss(text, english):
    assert gloss(parse(text)) == english


def test_a_flat_chart_has_familiar_names_in_english_and_others_in_brackets():
    values = {"Syllabic": "+", "RTR": "+", "labial": "-", "hi": "+"}
    chart = Chart({"i": values | {"round": "-"}})
    tree = parse("*[+Syllabic +RTR -labial +hi]", chart)
    assert gloss(tree) == "a high non-labial [+RTR] vowel"


def test_any_tree_has_a_gloss_that_shows_its_tier_and_stress():
    rng = random.Random(0)
    for _ in range(300):
        tree = random_tree(rng, variables=0.5)
        english, nodes = gloss(tree), [data for _, data in tree.nodes(data=True)]
        stressed = sum(node["label"] == "Syll" and "head" in node for node in nodes)
        assert english.count("stressed") == stressed
        assert english.count("at any distance") == sum("skip" in node for node in nodes)


def test_a_class_lists_the_segments_that_its_root_matches():
    rng, inventory, tested = random.Random(1), CONSONANTS + VOWELS, 0
    for _ in range(400):
        tree = Tree.from_genome(random_tree(rng, width=1, variables=0).genome)
        labels = [label for _, label in tree.nodes(data="label")]
        if "Root" in labels and "Syll" not in labels:
            tested += 1
            assert natural_classes(tree, inventory)[0].segments == [
                segment for segment in inventory if marks(tree, segment)
            ]
    assert tested > 50


def test_classes_with_variables_and_a_tier():
    classes = natural_classes(parse("*[αant][-αant] on tier [+strid]"), "ptsʃa")
    assert list(map(str, classes)) == [
        "[αant] = {s, ʃ}",
        "[-αant] = {s, ʃ}",
        "tier [+strid] = {s, ʃ}",
    ]
    assert natural_classes(parse("Max")) == []


def test_no_part_of_a_tree_goes_unsaid():
    rng = random.Random(2)
    for _ in range(300):
        tree = rich_tree(rng, faithful=0.4)
        for node, data in list(tree.nodes(data=True)):
            for key in {"properties", "skip"} & data.keys():
                smaller = tree.copy()
                del smaller.nodes[node][key]
                is_implied = data[key] in ("underlying", "kept")
                assert is_implied or gloss(smaller) != gloss(tree), (tree, smaller)


@pytest.mark.parametrize(
    ("text", "classes"),
    [
        ("*[-cor]{coda}", ["[-Cor] = {p, k}"]),
        ("*[Place₁ -son][Place₁]{onset}", ["[-son Place₁] = {p, t, k}", "[Place₁] = {p, t, k}"]),
        ("*H L on tier T", ["H = {á}", "L = {à}", "tier T = {á, à}"]),
        ("*[Cor]→[Dor -son]", ["[Cor] = {t}", "[-son Dor] = {k}"]),
        ("Max-V", ["[+syll] = {a, á, à}"]),
    ],
)
def test_classes_of_tones_places_and_inputs(text, classes):
    assert list(map(str, natural_classes(parse(text), "ptkaáà"))) == classes


def test_the_whole_chart_has_tones_for_a_tree_that_asks():
    assert {"á", "í"} < set(natural_classes(parse("*H"))[0].segments)
