"""Suggestions on tableaux from known grammars, from Python and from the command line."""

import dataclasses
import json
import random

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from deap import tools
from scipy import stats

import breeder
from benchmarks import noise
from benchmarks.missing import recovered, sampled, stress, syllables, voicing
from breeder import maxent
from breeder.cli import main
from breeder.search.significance import Items
from breeder.search.suggesting import held_out_run
from phonology import InputError, parse

TEXTBOOK, QUICK = {"confine": "textbook"}, {"offspring": 200, "immigrants": 500}
WINNERS = "bad bat, lab lap, maz mas, ida ida, bul bul, ita ita, asa asa"
LOSERS = "bad lab maz ita pul ida aza"


def command(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def devoicing(won=45, lost=5):
    rows = []
    for pair, loser in zip(WINNERS.split(", "), LOSERS.split(), strict=True):
        name, winner = pair.split()
        rows += [[name, winner, won, int(name != winner)], [name, loser, lost, int(name != loser)]]
    return pd.DataFrame(rows, columns=["Input", "Output", "Frequency", "Ident(voice)"])


def saved(frame, folder):
    frame.to_csv(folder / "tableaux.csv", index=False)
    return folder / "tableaux.csv"


def binary(kept, tokens, **labels):
    """Words that keep a sound so many times. The one constraint is against keeping it."""
    counts = np.column_stack([kept, tokens - np.array(kept)]).ravel()
    outputs = ["pat", "pa"] * len(kept)
    return maxent.Tableaux.from_arrays([[1], [0]] * len(kept), counts, 2, outputs=outputs, **labels)


def effective(tableaux):
    return Items(tableaux).effective(maxent.fit(tableaux, negative=True))


@pytest.mark.parametrize(
    ("kind", "name"),
    [(voicing, "*[-son αvoice][-son -αvoice]"), (syllables, "Dep"), (stress, "*ˈσ #")],
)
def test_the_constraint_that_was_taken_out_comes_back(kind, name):
    assert recovered(sampled(kind, 0), name, seed=0)[1]


def test_a_constraint_that_no_textbook_has_is_found_among_noisy_words():
    name = "*[-son Lab]#"
    tableaux = noise.answered(noise.Kind(150, 60, 0.4), 0, name)
    assert noise.is_found(tableaux, breeder.suggest(tableaux.without(name)))


def test_two_constraints_that_hide_each_other_pass_together():
    words = ["bam", "pam", "dul", "tul", "zin", "sin", "dar", "tar"]
    swap = str.maketrans("bpdtzs", "pbtdsz")
    data = {word: {word: 48, word.translate(swap): 2, word[:-1]: 2} for word in words}
    found = breeder.suggest(maxent.tableaux_from_words(data, ["*C]σ"]), TEXTBOOK)
    assert {each.constraint for each in found} == {parse("Max"), parse("Ident(voice)")}


def test_neither_the_order_of_rows_nor_their_last_bits_change_anything():
    frame = devoicing()
    tableaux = [frame[at : at + 2][::-1] for at in range(0, len(frame), 2)]
    random.Random(0).shuffle(tableaux)
    shuffled = pd.concat(tableaux)
    found, other = breeder.suggest(frame, QUICK), breeder.suggest(shuffled, QUICK)
    assert len(found) == 1 and found.to_json() == other.to_json()
    assert other.tableaux.outputs == shuffled["Output"].tolist()
    assert other.after.probabilities[:2] == pytest.approx([0.1, 0.9], abs=0.01)
    shuffled["Frequency"] *= np.random.default_rng(0).normal(1, 1e-15, len(frame))
    assert str(breeder.suggest(shuffled, QUICK)) == str(found)


def test_an_intact_grammar_gets_no_suggestion_and_no_complaint():
    tableaux = sampled(voicing, 0)
    found = breeder.suggest(tableaux)
    assert list(found) == json.loads(found.to_json())["suggestions"] == []
    assert "Nothing to suggest" in str(found) and found.to_frame().empty
    assert "badly" not in str(found) + str(maxent.fit(tableaux))


def test_words_that_differ_at_random_earn_no_constraint():
    kind = noise.Kind(30, 200, 1)
    found = [breeder.suggest(noise.answered(kind, seed), QUICK) for seed in range(4)]
    assert sum(map(bool, found)) <= 1
    assert max(each.after.observations for each in found) < 0.2 * kind.words * kind.tokens


def test_one_exceptional_word_earns_no_constraint():
    frame = devoicing()[6:]
    assert not breeder.suggest(pd.concat([devoicing(450, 50)[:2], frame]), TEXTBOOK)


@pytest.mark.parametrize("won", [1, 100])
def test_seven_winners_are_seven_observations(won):
    found = breeder.suggest(devoicing(won, 0), TEXTBOOK)
    assert not found and found.after.observations == pytest.approx(7)
    assert f"The closest is {found.closest[0]} (p = " in str(found)


def test_effective_counts_find_the_correlation_of_a_words_tokens():
    rng, correlation = np.random.default_rng(0), 0.1
    rates = rng.beta(*[(1 / correlation - 1) / 2] * 2, 1000)
    counts, freedom = effective(binary(rng.binomial(50, rates), 50))
    assert counts.sum() == pytest.approx(1000 * 50 / (1 + 49 * correlation), rel=0.15)
    assert freedom == pytest.approx(999)


def test_trials_of_one_word_count_as_its_pooled_tableau_does():
    kept = [2, 9, 5, 8, 1, 7]
    trials = [int(trial < times) for times in kept for trial in range(10)]
    names = [f"word {number}" for number in range(6) for _ in range(10)]
    pooled, single = effective(binary(kept, 10)), effective(binary(trials, 1, inputs=names))
    assert single.counts.sum() == pytest.approx(pooled.counts.sum()) and pooled.counts.sum() < 30
    assert single.freedom == pytest.approx(pooled.freedom)
    paired = effective(binary(kept, 10, items=list("aabbcc")))
    assert paired.counts.sum() < 0.6 * pooled.counts.sum()


def test_the_test_is_the_g_test_without_the_best_item_and_allows_for_speakers():
    kept = [1] * 30 + [0] * 10

    def p_value(**labels):
        tableaux = binary(kept, 1, **labels)
        marks = np.column_stack([np.zeros(80), 1 - tableaux.marks])
        tableaux = dataclasses.replace(tableaux, marks=marks, constraints=("idle", "new"))
        fits = maxent.fit(tableaux), maxent.fit(tableaux.without("new"))
        return Items(tableaux).p_value(*fits, 39)

    g = stats.power_divergence([29, 10], lambda_="log-likelihood")[0]
    assert p_value() == pytest.approx(stats.t.sf(np.sqrt(g), 39))
    assert p_value(speakers=[str(at % 10) for at in range(40)]) == pytest.approx(p_value())
    assert p_value(speakers=[str(at // 5) for at in range(40)]) > 0.05 > 0.002 > p_value()


@pytest.mark.parametrize(("won", "lost"), [(45, 5), (0.9, 0.1)])
def test_fit_points_to_suggest_whose_tableaux_fit_well(tmp_path, won, lost):
    path, out = saved(devoicing(won, lost), tmp_path), tmp_path / "more.csv"
    assert "breeder suggest" in " ".join(command("fit", path).stdout.split())
    printed = command("suggest", path, "--json", "--out", out, "--confine", "textbook").stdout
    (first,) = json.loads(printed)["suggestions"]
    assert {"bad", "lab", "maz"} <= {repair["input"] for repair in first["repairs"]}
    assert first["held_out_gain"] > 0 and first["rivals"]
    assert "badly" not in command("fit", out).stdout
    assert maxent.read_tableaux(out).counts[:2].tolist() == [won, lost]


def test_the_figures_are_those_of_fit_however_they_are_shown(tmp_path):
    found = breeder.suggest(devoicing().to_dict("records"), TEXTBOOK, out=tmp_path / "more.csv")
    before, after = maxent.fit(devoicing()), maxent.fit(tmp_path / "more.csv")
    (best,) = found
    assert best.gain == pytest.approx(after.log_likelihood - before.log_likelihood, abs=0.05)
    assert best.gain == pytest.approx(found.after.log_likelihood - found.before.log_likelihood)
    assert best.weight == pytest.approx(after.weights[-1], abs=0.05)
    assert str(best.constraint) in str(found) and best.gloss[:20] in found._repr_html_()
    assert found.to_frame()["constraint"].tolist() == [str(best.constraint)]
    assert found.to_grammar().harmony(["bad → bad", "bad → bat"]).tolist() == [-best.weight, 0]


def test_items_and_speakers_are_read_and_saved(tmp_path):
    frame = pd.concat([devoicing().assign(Speaker=name) for name in ("Ana", "Bo")])
    frame["Item"] = frame["Input"].replace("ita", "ida")
    found = breeder.suggest(frame, TEXTBOOK, out=tmp_path / "more.csv")
    assert len(found) == 1 and "6 items" in str(found)
    more = maxent.read_tableaux(tmp_path / "more.csv")
    assert (more.items, more.speakers) == (list(frame["Item"][::2]), list(frame["Speaker"][::2]))


def test_a_file_confines_the_search(tmp_path):
    (tmp_path / "mine.txt").write_text("*[+voice]#\n*[+nas]\n", encoding="utf-8")
    frame = devoicing().replace({"bul": "bula", "pul": "pula"})
    (best,) = breeder.suggest(frame, {"confine": str(tmp_path / "mine.txt")})
    assert best.constraint == parse("*[+voice]#")


def test_ones_own_selection_breeds_and_gets_a_held_out_score():
    calls = []

    def select(individuals, k):
        calls.append(k)
        return tools.selRandom(individuals, k)

    settings = QUICK | {"selection": select}
    run = held_out_run(sampled(voicing, 0).without("Ident(voice)"), settings=settings)
    assert calls and parse("Ident(voice)") in run["constraints"]
    assert -1.5 < run["held_out"] < 0 < run["cost"]


def test_a_hash_stands_between_words_and_the_word_that_varies_is_the_item():
    stems = ["wɛst", "mɪst", "pakt", "lɪft", "band", "kold", "fakt", "sɔft"]
    data = {
        f"{stem}#{after}": {f"{stem}#{after}": kept, f"{stem[:-1]}#{after}": 40 - kept}
        for stem in stems
        for after, kept in [("bʊk", 8), ("ɛnd", 32)]
    }
    rows = [[name, form, n, int(form != name)] for name in data for form, n in data[name].items()]
    found = breeder.suggest([["Input", "Output", "Frequency", "Max"], *rows], QUICK)
    assert "8 items" in str(found)
    assert found.after.probabilities[:4] == pytest.approx([0.2, 0.8, 0.8, 0.2], abs=0.01)


def test_one_tableau_has_no_held_out_gain():
    words = dict.fromkeys(["pa", "ti", "ku", "si", "ta", "pi", "su", "ki"], 50)
    words |= dict.fromkeys(["pat", "tik", "kus", "sip", "tak", "pis", "sut", "kip"], 5)
    (best,) = breeder.suggest(maxent.tableaux_from_words({"": words}, ["*[+nas]"]), TEXTBOOK)
    assert best.held_out_gain is None and best.weight == pytest.approx(np.log(10), abs=0.01)


def test_hidden_feet_are_read_and_saved(tmp_path):
    rows = ["Input,Output,Hidden,Frequency,Iamb"]
    for a, b, c in (["pa", "ta", "ki"], ["mu", "ni", "so"], ["li", "ko", "na"]) * 3:
        a = "ptkmnls"[len(rows) % 7] + a[1]
        parses = {
            f"ˈ{a}{b}{c}": {f"(ˈ{a}{b}){c}": 1},
            f"{a}ˈ{b}{c}": {f"({a}ˈ{b}){c}": 0, f"{a}(ˈ{b}{c})": 1},
            f"{a}{b}ˈ{c}": {f"{a}({b}ˈ{c})": 0},
        }
        for (output, own), count in zip(parses.items(), (1, 38, 1), strict=True):
            rows += [f"{a}{b}{c},{output},{p},{count},{mark}" for p, mark in own.items()]
    (tmp_path / "feet.csv").write_text("\n".join(rows), encoding="utf-8")
    found = breeder.suggest(tmp_path / "feet.csv", QUICK, out=tmp_path / "more.csv")
    more = maxent.fit(tmp_path / "more.csv", restarts=5)
    assert more.tableaux.parses[0] == "(ˈtata)ki"
    assert more.log_likelihood > found.before.log_likelihood + 100


def test_bad_input_is_refused_and_no_file_is_lost(tmp_path):
    path, other = saved(devoicing(), tmp_path), tmp_path / "other.csv"
    other.write_text("Input,Output,Frequency,C\nx,Candidate 1?,1,0\nx,pa,0,1\n", encoding="utf-8")
    before = path.read_bytes(), other.read_bytes()
    assert "must be words" in command("suggest", other, status=2).stderr
    assert "already exists" in command("suggest", path, "--out", other, status=2).stderr
    assert "selection" in command("suggest", path, "--set", "selecton=x", status=2).stderr
    command("suggest", path, "--out", path, "--overwrite", status=2)
    with pytest.raises(InputError, match="is an input"):
        breeder.suggest(path, out=path, overwrite=True)
    assert (path.read_bytes(), other.read_bytes()) == before


def test_one_input_that_is_no_word_is_named_and_labels_are_said_to_be_labels():
    frame = devoicing()
    with pytest.raises(InputError, match="tableau for 'it@'"):
        breeder.suggest(frame.assign(Input=frame["Input"].replace("ita", "it@")))
    found = breeder.suggest(frame.assign(Input="@" + frame["Input"]), TEXTBOOK)
    assert len(found) == 1 and "read as labels" in str(found)
