"""Exponents: finding them between two forms, attaching them, and saying what they do."""

import random

import pytest

from breeder.search.alternations.differences import exponents_between
from breeder.search.alternations.lexicon import StemPrior
from breeder.search.alternations.patterns import in_words
from phonology import IPA

PATTERNS = {
    "/-um-/ before the first vowel": "sulat sumulat, trabaho trumabaho, alis umalis, bili bumili",
    "/-ka-/ after the first vowel": "suli sukali, trapo trakapo, anima akanima, mesa mekasa",
    "a copy of the first CVC": "kaldi kalkaldi, pusa puspusa, klase klasklase, manok manmanok",
    "a copy of the last CVCV(C)": "tapili tapilipili, sumoka sumokamoka, kanu kanukanu",
    "a copy of the whole stem": "kan kankan, tapili tapilitapili, sumok sumoksumok",
    "a copy of the first CV, /ma-/": "sulat masusulat, bili mabibili, tako matatako",
    "/-i/, final k → ∅": "sokak sokai, etek etei, bulunuk bulunui",
    "i → a at the last vowel": "sin san, beɡin beɡan, drink drank, swim swam",
}


def pairs_in(text):
    return [tuple(map(tuple, pair.split())) for pair in text.split(", ")]


@pytest.mark.parametrize(("said", "text"), PATTERNS.items(), ids=PATTERNS)
def test_pairs_that_share_a_pattern_get_one_exponent(said, text):
    (exponent,) = set(exponents_between(pairs_in(text), IPA))
    assert [words for words in map(in_words, exponent) if words] == [said]


def test_any_form_can_be_had_from_any_stem():
    chance = random.Random(0)

    def form():
        return tuple(chance.choices(["p", "t", "a", "i", "ˈa"], k=chance.randint(1, 7)))

    pairs = [(form(), form()) for _ in range(300)]
    pairs = [pair for pair in pairs if all(each.count("ˈa") < 2 for each in pair)]
    exponents = exponents_between(pairs, IPA)
    made = [e.attach(stem, IPA).sounds for e, (stem, _) in zip(exponents, pairs, strict=True)]
    assert made == [form for _, form in pairs]


def test_a_stem_like_the_others_is_cheap_but_is_no_evidence_for_itself():
    prior = StemPrior(IPA, map(tuple, ["pat", "tap", "ta", "apat"]))
    assert prior.cost(tuple("tat")) < prior.cost(tuple("tpt")) < prior.cost(tuple("kmk"))
    before = prior.cost(tuple("pat"))
    with prior.without([tuple("pat")]):
        assert prior.cost(tuple("pat")) > before
    assert prior.cost(tuple("pat")) == before
