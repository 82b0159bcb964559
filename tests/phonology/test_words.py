"""Reading words: segments, features, syllables and stress."""

import random
import re
import unicodedata

import pytest
from support.random_trees import random_word

from phonology import IPA, InputError, marks, read_word
from phonology.features.ipa import DIACRITICS


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("pataka", "pa.ta.ka"),
        ("atlanta", "a.tlan.ta"),
        ("astra", "as.tra"),
        ("aia", "a.i.a"),
        ("pai̯ta", "pai̯.ta"),
        ("pai.ta", "pai.ta"),
        ("at.lata", "at.la.ta"),
        ("bʌtn̩", "bʌ.tn̩"),
        ("pst", "pst"),
        ("aʔaha", "a.ʔa.ha"),
        ("aⁿdaᵐba", "a.ⁿda.ᵐba"),
        ("pasˈtaˌka", "pas.ˈta.ˌka"),
        ("paˈsta", "pa.ˈsta"),
        ("pa'ta", "pa.ˈta"),
        ("bənˈænə", "bə.ˈnæ.nə"),
        ("ʌn.ˈeb", "ʌn.ˈeb"),
        ("kaˈos", "ka.ˈos"),
        ("stˈop", "ˈstop"),
        ("/pat+a/", "pa.t+a"),
        ("-ta", "ta"),
        (" [pa] ", "pa"),
    ],
)
def test_syllables_and_stress(typed, meant):
    assert read_word(typed).transcription() == meant


@pytest.mark.parametrize(
    ("typed", "segments"),
    [
        ("ga:", "ɡ aː"),
        ("t͡ʃʰa", "t͡ʃʰ a"),
        ("t͜ʃa", "t͡ʃ a"),
        ("ʧa", "t͡ʃ a"),
        ("tʃa", "t͡ʃ a"),
        ("tʃ a", "t͡ʃ a"),
        ("çã", "ç ã"),
        ("kʷʼḁ", "kʷʼ ḁ"),
        ("nan", "n a n"),
    ],
)
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_segments(typed, segments, form):
    assert read_word(unicodedata.normalize(form, typed)).segments == tuple(segments.split())


@pytest.mark.parametrize(
    ("segment", "features"),
    [
        ("pʰ", "+sg -voice Lab"),
        ("kʼ", "+cg Dor"),
        ("kʷ", "Lab -labiodental +round +high"),
        ("tʲ", "+ant +high -low +front -back"),
        ("tˤ", "+ant +low +back"),
        ("iˤ", "+high -tense"),
        ("t̪", "+ant +dist"),
        ("m̪", "+labiodental"),
        ("ɚ", "+syll -ant -strid"),
        ("n̩", "nucleus +syll +cons"),
        ("ɓ", "+voice +cg Lab"),
        ("ⁿd", "+nas -son"),
        ("ŋ͡m", "+nas Lab Dor"),
    ],
)
def test_features(segment, features):
    assert marks(f"*[{features}]", segment) == 1


def test_laryngeals_have_no_place():
    assert marks("*[Place]", "ʔhɦ") == 0
    assert marks("*[Place]", "ʔʷ") == 1


def test_every_letter_takes_every_diacritic_that_can_follow_it():
    for letter in ("t", "k͡p", "ŋ", "h"):
        for mark in DIACRITICS.keys() - set("ᵐᵑᶮ"):
            (segment,) = read_word(letter + mark).segments
            assert IPA.masks(segment)[0] & IPA.masks(letter)[0] == IPA.masks(letter)[0]


def test_transcriptions_read_back():
    rng = random.Random(0)
    for _ in range(300):
        word = read_word(random_word(rng, rng.randint(1, 12)))
        assert read_word(word.transcription())[1:] == word[1:], word.text


@pytest.mark.parametrize(
    ("typed", "explanation"),
    [
        ("pa%", "'%' (U+0025, percent sign)"),
        ("Pa", "'P' (U+0050, latin capital letter p)"),
        ("pa\u200bta", "zero width space"),
        ("pa-ta", "Write a dot between syllables"),
        ("pas'ta", "ejective"),
        ("ʰa", "not in the feature chart"),
        ("paˈ", "before its syllable"),
        ("a → b → c", "more than one arrow"),
        (" . ", "no segments"),
        ("a" * 65, "more than 64 segments"),
    ],
)
def test_refusals_name_the_cause(typed, explanation):
    with pytest.raises(InputError, match=re.escape(explanation)):
        read_word(typed)
