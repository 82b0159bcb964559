"""What `solve` can represent beyond a prefix and a suffix, and what it says of its own answer."""

import csv
import random
import re
from itertools import product

import pytest

import breeder
from benchmarks import morphologies
from phonology import Chart
from phonology.errors import InputError

ONE = {"folds": 0, "restarts": 0}


def roots(count, shape, seed=0):
    chance, sounds = random.Random(seed), {"C": "ptsmnlr", "V": "aiu"}
    drawn = ("".join(chance.choice(sounds.get(c, c)) for c in shape) for _ in range(20 * count))
    return list(dict.fromkeys(drawn))[:count]


def paradigms(pairs):
    return [
        (f"s{n}", c, w) for n, pair in enumerate(pairs) for c, w in zip("ab", pair, strict=True)
    ]


def wug(answer, word, known="a", asked="b"):
    rows = breeder.produce(answer, [("wug", asked)], known=[("wug", known, word)], top=5)
    return {row.word: row.probability for row in rows}


@pytest.mark.parametrize("name", morphologies.SEEN)
def test_hidden_cells_of_invented_morphologies(name):
    rows = morphologies.morphology(name, 24)
    seen = [(r["stem"], r["cell"], r["word"]) for r in rows if r["cell_fold"] != "5"]
    hidden = [row for row in rows if row["cell_fold"] == "5"]
    made = breeder.produce(breeder.solve(seen, None, ONE), [(r["stem"], r["cell"]) for r in hidden])
    right = [a.word == b["word"] for a, b in zip(made, hidden, strict=True)]
    assert sum(right) >= 0.8 * len(right)


def test_an_infix_is_stated_and_undone():
    stems = roots(8, "CVCV") + roots(4, "CrVCVCV")
    answer = breeder.solve(
        paradigms((s, re.sub("(?=[aiu])", "om", s, count=1)) for s in stems), None, ONE
    )
    assert "/-om-/ before the first vowel" in str(answer)
    assert not answer.grammar.trees
    assert wug(answer, "plomisata", "b", "a")["plisata"] > 0.9


def test_stress_that_is_stored_stays_where_it_is():
    words = [f"ˈ{s}" if n % 2 else f"{s[:2]}ˈ{s[2:]}" for n, s in enumerate(roots(16, "CVCV"))]
    answer = breeder.solve(paradigms((word, word + "n") for word in words), None, ONE)
    assert wug(answer, "saˈra") == {"saˈran": 1}


def test_a_segment_with_an_unspecified_feature_never_surfaces():
    values = {"L": "-+0", "l": "-++", "r": "-+-", "t": "---", "a": "++-"}
    chart = Chart({s: dict(zip(("syll", "son", "lat"), v, strict=True)) for s, v in values.items()})
    stems = ["".join(each) for each in product(["ta", "la"], ["ta", "tat", "t", ""])]
    rows = [(f"{stem}+La", stem + ("ra" if "l" in stem else "la")) for stem in stems]
    answer = breeder.solve(rows, None, ONE, features=chart)
    assert not answer.exceptions
    assert {row.word for row in breeder.produce(answer, ["tatata+La"], top=9)} == {
        "tatatala",
        "tatatara",
    }


def test_a_change_leads_to_a_segment_that_no_word_has():
    rows = [(s, s[:-1] + "pts"["bdz".index(s[-1])]) for s in ("tab", "mad", "liz", "nub", "paz")]
    answer = breeder.solve([*rows, ("bada", "bada"), ("zima", "zima"), ("tam", "tam")], None, ONE)
    assert breeder.produce(answer, ["baʒ"])[0].word == "baʃ"


@pytest.fixture(scope="module")
def partly():
    """Long stems drop their final k nine times in ten, and short ones never."""
    long = [(s, s[: None if n % 10 == 0 else -1] + "e") for n, s in enumerate(roots(60, "CVCVk"))]
    others = [(s, s + "e") for s in roots(15, "CVk") + roots(15, "CVCVC") + roots(15, "CVCV")]
    wugs = [("samuk", "samue", 9), ("samuk", "samuke", 1), ("nok", "noe", 2), ("nok", "noke", 8)]
    table = [("a", "b", "chose"), *wugs]
    rows = paradigms([*long, *others, ("tam", "ɡoɡo")])
    return breeder.solve(rows, None, {"folds": 2}, wugs=table, counts="chose"), table


def test_a_wug_follows_a_pattern_as_often_as_the_stems_like_it_do(partly):
    assert wug(partly[0], "samuk")["samue"] == pytest.approx(0.9, abs=0.08)
    assert wug(partly[0], "mok")["moke"] > 0.7


def test_the_answer_counts_each_pattern_and_lists_the_true_exception(partly):
    text = str(partly[0])
    assert re.search(r"/-e/, final k → ∅ +54 +75", text)
    assert "Lexical choices" in text
    exceptions = text.partition("Exceptions")[2].partition("Wug test")[0]
    assert re.findall(r"\bs\d+\b", exceptions) == ["s105"]


def test_proposed_forms_get_the_probabilities_of_produce_and_a_correlation(partly, tmp_path):
    answer, table = partly
    test = breeder.wug_test(answer, table, counts="chose")
    assert test.probabilities[0] == wug(answer, "samuk")["samue"]
    assert list(test.to_frame()["people"]) == [0.9, 0.1, 0.2, 0.8]
    assert test.agreement.pearson > 0.9
    assert str(test.agreement) in " ".join(str(answer).split())
    breeder.write_report(answer, tmp_path / "page.html")
    assert "Wug test" in (tmp_path / "page.html").read_text(encoding="utf-8")
    with pytest.raises(InputError, match="a column for a known cell"):
        breeder.wug_test(answer, [("a", "chose"), ("nok", 1)])


@pytest.mark.parametrize(("rows", "cause"), [([], "no wugs"), ([("nok", "none")], "needs both")])
def test_a_wug_needs_a_proposed_form(partly, rows, cause):
    with pytest.raises(InputError, match=cause):
        breeder.wug_test(partly[0], [("a", "b"), *rows])


def test_every_word_of_the_problem_is_produced_as_words_csv_says(partly):
    frame = partly[0].to_frame()
    made = breeder.produce(partly[0], frame[["stem", "cell"]])
    assert [row.word for row in made] == list(frame["word"])
    assert [row.probability for row in made] == list(frame["probability"])


def test_held_out_is_the_share_in_the_title(partly):
    answer = partly[0]
    right, hidden = map(int, re.search(r"(\d+) of (\d+) hidden", str(answer)).groups())
    with (answer.results.folder / "runs.csv").open(encoding="utf-8-sig") as file:
        assert float(next(csv.DictReader(file))["held_out"]) == round(right / hidden, 4)
    assert hidden == 44  # two tenths of 212 words


@pytest.fixture(scope="module")
def devoicing():
    voiced = [(s[:-1] + "t", s + "e") for s in roots(4, "CVd")] + [("lap", "labe"), ("mus", "muze")]
    plain = [(s, s + "e") for s in roots(4, "CVt", 1) + roots(3, "dVm") + ["bip", "zas"]]
    return breeder.solve(paradigms(voiced + plain), None, ONE)


def test_a_neutralised_wug_sums_over_its_underlying_forms(devoicing):
    words = wug(devoicing, "nonot")
    assert 0.25 < words["nonode"] < 0.75
    assert words["nonode"] + words["nonote"] > 0.95


def test_a_known_word_is_never_contradicted(devoicing):
    (row,) = breeder.produce(devoicing, [("wug", "a")], known=[("wug", "a", "bad")])
    assert (row.word, row.probability) == ("bad", 1)
    assert "cannot give bad" in row.fault


def test_a_cause_is_a_constraint_without_which_the_change_goes(devoicing):
    (number,) = re.findall(r"to satisfy C(\d)", str(devoicing))
    assert devoicing.constraints[int(number) - 1]["name"].lower().endswith("devoicing")
    assert "no word was hidden" in str(devoicing).splitlines()[0]


def test_a_vowel_that_only_some_stems_lose_is_in_their_entries():
    fleeting = [(s, s[:-2] + s[-1] + "a") for s in roots(10, "CVCoC")]
    stable = [(s, s + "a") for s in roots(10, "CVCoC", 1)]
    answer = breeder.solve(paradigms(fleeting + stable), None, ONE)
    # It may be stored and lost, or absent and inserted. Either way no constraint tells the stems.
    assert "serve only" not in str(answer)
    assert wug(answer, "pitna", "b", "a")["piton"] > 0.7
    assert wug(answer, "pitona", "b", "a")["piton"] > 0.7
    assert wug(answer, "piton")["pitna"] == pytest.approx(0.5, abs=0.45)


def test_a_hidden_contrast_is_no_missing_pattern():
    pairs = []
    for seed, (hard, soft) in enumerate(["pb", "td", "kɡ", "sz"]):
        stems = roots(12, "CVCV", seed)
        pairs += [(s + hard, s + (soft if n % 2 else hard) + "a") for n, s in enumerate(stems)]
    answer = breeder.solve(paradigms(pairs), None, {"restarts": 0})
    assert answer.held_out < 0.9
    assert "It had allowed for" in str(answer)[:200]


def test_a_change_keeps_the_marks_of_a_segment():
    stems = [("pad", "pat"), ("kub", "kup"), ("tiɡ", "tik"), ("madʲ", "matʲ"), ("nuz", "nus")]
    rows = [row for given, word in stems for row in ((given, word), (f"{given}+a", f"{given}a"))]
    answer = breeder.solve([*rows, ("ɡʲa", "ɡʲa")], None, ONE)
    assert breeder.produce(answer, ["paɡʲ"])[0].word == "pakʲ"


def test_noise_is_called_noise():
    pairs = zip(roots(10, "CVCV"), roots(10, "CVCVC", 1), strict=True)
    answer = breeder.solve(paradigms(pairs), None, {"folds": 2, "rounds": 1, "restarts": 0})
    assert answer.held_out == 0
    assert "NO PATTERN WAS FOUND" in str(answer)[:200]
    assert max(wug(answer, "pata").values()) < 0.3


def test_a_confined_grammar_has_only_the_given_constraints(tmp_path):
    (tmp_path / "own.txt").write_text("*[+voice -son]]σ\n*[σ V\n", encoding="utf-8")
    rows = [("bad", "bat"), ("bad+a", "bada"), ("tub", "tup"), ("miz", "mis"), ("dam", "dam")]
    answer = breeder.solve(rows, None, ONE | {"confine": str(tmp_path / "own.txt")})
    assert set(map(str, answer.grammar.trees)) == {"*[-son +voice]]σ", "Ident(voice)"}


def test_long_words_keep_few_of_their_footings():
    rows = morphologies.long_words(24, 8)
    answer = breeder.solve([(r["input"], r["word"]) for r in rows], None, ONE)
    assert not answer.exceptions


def test_a_word_from_a_stem_that_nothing_gives_has_no_probability(devoicing):
    (row,) = breeder.produce(devoicing, [("wug", "b")], known=[("wug", "a", "bad")])
    assert (row.word, row.probability) == ("bade", None)
    assert "no stem gives it" in row.fault


def test_words_that_gen_cannot_make_are_all_listed():
    answer = breeder.solve([("ta", "tamakilu"), ("pa", "mukilosu")], None, ONE)
    assert len(answer.exceptions) == 2
    assert breeder.produce(answer, ["ta"])[0].word == "tamakilu"


def test_paradigms_of_one_word_each_are_refused():
    with pytest.raises(InputError, match="no stem has words in two cells"):
        breeder.solve([("a", "sg", "pat"), ("b", "pl", "mida")])


def test_a_new_compound_goes_as_the_stems_with_its_root_do():
    """Nothing short tells the strong roots from the weak."""
    heads = roots(60, "CVCC")
    pairs = [
        (before + head, before + head + ("en" if number % 4 == 0 else "te"))
        for number, head in enumerate(heads)
        for before in roots(3, "CV", number)
    ]
    answer = breeder.solve(paradigms(pairs), None, ONE | {"grammar_size": 1, "rounds": 1})
    strong, weak = (wug(answer, "ko" + head) for head in heads[:2])
    assert strong[f"ko{heads[0]}en"] > 0.7 > 0.1 > weak[f"ko{heads[1]}en"]
