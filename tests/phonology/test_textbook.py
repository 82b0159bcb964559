"""The schema is enough for the familiar constraints. Each count is worked out beside its word."""

import pytest

from phonology import mark_table

CONSTRAINTS = {
    "final devoicing": (
        "*[-son +voice]]σ",
        {
            "bad": 1,  # d, but not the onset b
            "bat": 0,
            "bad.lib": 2,  # d and b each end a syllable
            "ba.da": 0,
            "ban": 0,  # a sonorant
        },
    ),
    "NoCoda": (
        "*C]σ",
        {"pa.ta": 0, "pat": 1, "pat.kan": 2, "pant": 1},  # a complex coda is one coda
    ),
    "disyllabic minimal word": (
        "*#σ#",
        {"pa": 1, "strɛŋθs": 1, "pata": 0, "pataka": 0},  # only monosyllables
    ),
    "*NC̥": (
        "*NC̥",
        {
            "am.pa": 1,  # across a syllable's edge
            "ant": 1,  # or within one
            "am.ba": 0,
            "ap.ma": 0,  # the other order
            "aŋ.kan.sa": 2,  # ŋk and ns
        },
    ),
    "Onset": (
        "*[σ V",
        {"pa.ta": 0, "a.ta": 1, "a.i.o": 3, "pa.i": 1, "ʔa": 0},  # syllables that a vowel starts
    ),
    "palatalisation": (
        "*[-son +ant] [+syll +high -back]",
        {
            "ti": 1,
            "si.di": 2,
            "t͡ʃi": 0,  # already [-ant]
            "tu.te": 0,  # back, and then mid
            "ni": 0,
        },
    ),
    "AGREE(voice)": (
        "*[-son αvoice] [-son -αvoice]",
        {
            "ab.ta": 1,
            "ap.da": 1,
            "ab.da": 0,
            "ap.ta": 0,
            "am.ta": 0,  # sonorants take no part
            "abs.da": 2,  # bs and sd
        },
    ),
    "nasal place assimilation": (
        "*[+nas αPlace] [-son -αPlace]",
        {"am.pa": 0, "an.sa": 0, "aŋ.ka": 0, "an.pa": 1, "am.kan.ba": 2},  # np, and mk and nb
    ),
    "OCP(Place)": (
        "*[Place₁] [Place₁] on tier C",
        {
            "samam": 1,  # m and m
            "sasam": 1,  # s and s
            "katab": 0,
            "bamap": 2,  # b and m, m and p
            "bakam": 0,  # k comes between the labials
        },
    ),
    "reduplication": (
        "*# σ₁ σ≠₁",
        {"ba.ba.du": 0, "ˈtak.tak": 0, "ba.du.ba": 1, "ta.tak": 1, "ba": 0},  # an inexact copy
    ),
    "sibilant harmony": (
        "*[+strid αant] … [+strid -αant]",
        {
            "sas": 0,
            "ʃa.t͡ʃa": 0,
            "saʃ": 1,
            "ʃa.ma.ka.li.nu.za": 1,  # five syllables on
            "sa.sa.ʃa": 1,  # both matches end at ʃ
            "sa.ʃa.sa": 2,  # ʃ, and the last s
        },
    ),
    "Ident(voice)": ("Ident(voice)", {"bad → bat": 1, "bad → pat": 2, "bad → ba": 0, "bad": 0}),
    "Max": ("Max", {"bad → ba": 1, "/bad/ -> [a]": 2, "bad → bada": 0}),
    "Dep": ("Dep", {"bad → bada": 1, "bad → bat": 0}),
}


@pytest.mark.parametrize("name", CONSTRAINTS)
def test_marks(name):
    constraint, expected = CONSTRAINTS[name]
    assert dict(zip(expected, mark_table([constraint], expected)[0], strict=True)) == expected
