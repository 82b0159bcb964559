"""Gen for alternations, against candidates that are written out and scored one by one."""

from itertools import product

import numpy as np
import pytest

from breeder.experiment.changes import changes_in
from breeder.experiment.gen import Gen, input_of, output_of
from phonology import IPA, Grammar, footings, parse, read_word


def words(*texts):
    return [read_word(text) for text in texts]


def grammar(weights):
    return Grammar([parse(text) for text in weights], np.array([*weights.values()], float))


def best(gen, weights, text):
    word, _ = gen.produce(grammar(weights), words(text))[0][0]
    return word.transcription()


def test_a_change_is_widened_to_the_segments_that_can_mirror_it():
    shown = changes_in(words("ad → at", "ak → a", "ap → a"), IPA)
    links = shown.widened([*"aidtzsɡkpmn"], IPA).links
    assert {(old, new) for old, new in links if new} == {("d", "t"), ("z", "s"), ("ɡ", "k")}
    assert {old for old, new in links if not new} == {"p", "t", "k"}


def test_its_faithfulness_marks_every_change():
    seen = words("ad → at", "an+pa → am+pa", "pá → pa", "at+z → at+əz", "a+i → a", "apt → atp")
    gen = Gen.of(seen, IPA)
    trees = [parse(name) for name in gen.faithfulness()]
    outputs = gen.produce(Grammar([], np.empty(0)), [input_of(word, IPA) for word in seen])
    rivals = [word for each in outputs for word, _ in each if word.source != word.segments]
    assert len(rivals) > 20
    assert Grammar(trees, np.ones(len(trees))).marks(rivals).any(axis=0).all()


def test_the_probabilities_are_those_of_all_the_candidates():
    gen = Gen.of(words("bad → bat", "ɡap → kap", "tab → tap"), IPA)
    weights = grammar({"*[-son +voice]#": 2, "*[-son αvoice][-son -αvoice]": 3, "Ident(voice)": 1})
    every = ["".join(each) for each in product("bp", "a", "ɡk", "dt", "a", "dt")]
    odds = np.exp(weights.harmony([f"baɡdad → {each}" for each in every]))
    made = {"".join(word.segments): p for word, p in gen.produce(weights, words("baɡdad"))[0]}
    assert made == pytest.approx(dict(zip(every, odds / odds.sum(), strict=True)))


@pytest.mark.parametrize(
    ("given", "expected"),
    [("pu+ti+ki+ti+pi", "putukutupu"), ("ti+ki+ti+pi+√pu", "tukutupupu")],
)
def test_harmony_changes_many_vowels_though_no_one_change_pays(given, expected):
    gen = Gen.of(words("pu+ti → pu+tu", "ki → ki"), IPA)
    weights = {"*[αback][-αback] on tier V": 9, "Ident(back)": 1, "Ident(back){root}": 20}
    assert "".join(read_word(best(gen, weights, given)).segments) == expected


def test_it_inserts_deletes_and_swaps():
    gen = Gen.of(words("ast → asəət", "a+i → a", "pits → pist"), IPA)
    faithful = {"Max": 3, "Dep": 2, "Linearity": 2.5}
    assert best(gen, {"*C C": 9, **faithful}, "pspa") == "pə.sə.pa"
    assert (
        best(gen, {"*V V": 9, "Max{root}": 5, **faithful, "Linearity": 20, "Dep": 9}, "pa+i+i")
        == "pa"
    )
    assert best(gen, {"*t s": 9, **faithful, "Dep": 3}, "atsa") in ("as.ta", "ta.sa")


def test_candidates_have_the_same_marks_as_words_as_they_had_in_the_search():
    seen = words("pat+z → pat+əz", "ta+ip → ta+p", "pat+za → paz+ta", "tap+za → tab+za")
    gen = Gen.of(seen, IPA)
    inputs = gen.inputs([input_of(word, IPA) for word in seen])
    found = gen.around(inputs, gen.parses(inputs, np.arange(len(seen)), seen)[0])
    texts = ["Max", "Dep", "Linearity", "Ident(voice){affix}", "*C]σ", "*C{initial}", "*V{final}"]
    weights = grammar(dict.fromkeys(texts, 1))
    marks = weights.marks(gen.corpus(inputs, found))
    assert marks.any(axis=1).all()
    assert (marks == weights.marks(gen.words(inputs, found))).all()


def test_a_cluster_begins_a_syllable_only_if_one_like_it_does():
    for other, expected in (("ta", "at.la"), ("pra", "a.tla")):
        gen = Gen.of(words(other), IPA, also=words("atla"))
        assert best(gen, {"*C": 1}, "atla") == expected


def test_the_parses_of_a_stressed_word_are_its_footings():
    seen = words("pa.ta.ki.ma.nu → pa.ˈta.ki.ˌma.nu")
    gen = Gen.of(seen, IPA)
    inputs = gen.inputs([input_of(seen[0], IPA)])
    parses = gen.words(inputs, gen.parses(inputs, np.zeros(1, int), seen)[0])
    assert sorted(w.transcription() for w in parses) == sorted(
        w.transcription() for w in footings(seen[0])
    )
    assert {output_of(word) for word in parses} == {output_of(seen[0])}


@pytest.mark.parametrize(
    ("alignment", "expected"),
    [
        ("*σ … Ft per pair", "(ˈpa.ta)(ˌpa.ta)(ˌpa.ta)(ˌpa.ta)pa"),
        ("*Ft … σ per pair", "pa(ˈta.pa)(ˌta.pa)(ˌta.pa)(ˌta.pa)"),
    ],
)
def test_feet_are_built_from_either_end(alignment, expected):
    gen = Gen.of(words("pa.ta.pa → ˈpa.ta.ˌpa"), IPA)
    weights = {"*(σ)": 40, "*σ{unfooted}": 15, "*(σ{unstressed} …)": 40}
    weights["*σ{stressed} … ˈσ"] = 9
    assert best(gen, weights | {alignment: 1}, "patapatapatapatapa") == expected


def test_stress_that_the_inputs_have_stays():
    gen = Gen.of(words("paˈtad → paˈtat"), IPA)
    assert best(gen, {"*d#": 5, "*ˈσ#": 9}, "taˈpad") == "ta.ˈpat"


def test_footings_that_tie_do_not_crowd_the_best_output_out():
    gen = Gen.of(words("pa.ta.pa → ˈpa.ta.ˌpa"), IPA)
    weights = {"*σ{nonprimary} σ #": 14, "*σ{stressed} σ{stressed}": 13, "*#σ{unstressed}": 8}
    weights |= {"*σ{unstressed} σ{unstressed}": 2, "*σ{unstressed} σ{unstressed} σ σ #": 5}
    (word, _), *_ = gen.produce(grammar(weights), words("pa" * 7), width=8)[0]
    assert output_of(word) == output_of(read_word("ˌpa.pa.pa.ˌpa.pa.ˈpa.pa"))


def test_stresses_may_all_be_equal():
    gen = Gen.of(words("pa.ta.pa → ˈpa.ta.ˈpa"), IPA)
    weights = {
        "*σ{stressed} σ{stressed}": 9,
        "*σ{unstressed} σ{unstressed}": 9,
        "*#σ{unstressed}": 9,
    }
    (word, _), *_ = gen.produce(grammar(weights), words("pa" * 5))[0]
    assert output_of(word) == output_of(read_word("ˈpa.pa.ˈpa.pa.ˈpa"))
