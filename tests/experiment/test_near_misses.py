import json

import pytest
from support.experiments import from_table, loaded, words, written

from breeder.runs.simulation import simulate
from phonology import IPA, InputError, read_word
from phonology.roles import IS_NUCLEUS, IS_STRESSED

SEGMENTAL = ["change", "delete", "insert"]
STRESSED = "word\nˈpata\nkiˈtanu\nmulˈpika\nˈtun\n"


def families(experiment):
    read = experiment.task.words, experiment.task.number
    for winners, losers, _ in experiment.task.contests["training"]:
        yield [read[0][read[1][row.word]] for row in winners[:1] + losers]


def stressed_vowel(word):
    both = IS_NUCLEUS | IS_STRESSED
    (at,) = [at for at, role in enumerate(word.roles) if role & both == both]
    return at


def test_near_misses_are_one_edit_away_and_keep_the_stress(tmp_path):
    experiment = from_table(tmp_path, STRESSED, {"made.count": 1000, "made.edits": SEGMENTAL})
    for winner, *losers in families(experiment):
        assert len(losers) == len(set(losers)) > 30
        for loser in losers:
            inputs, outputs, _ = loser._replace(source=winner.segments).aligned(IPA)
            assert sum(a != b for a, b in zip(inputs, outputs, strict=True)) == 1
            growth = len(loser.segments) - len(winner.segments)
            assert stressed_vowel(loser) - stressed_vowel(winner) in (0, growth)
            plain = read_word("".join(loser.segments))
            assert loser.syllables() == plain.syllables()


def test_each_segment_changes_to_its_nearest_before_any_changes_again(tmp_path):
    made = words(from_table(tmp_path, "word\nsipa\nʃebo\nmalu", {"made.count": 6}), "made")[:6]
    made = [word.replace(".", "") for word in made]
    assert sorted(map(len, made)) == [3, 4, 4, 4, 4, 5]
    assert {"ʃipa", "sepa", "siba"} < set(made)


def test_a_words_own_syllable_boundaries_are_kept(tmp_path):
    table = "word\npat.ra\nkip.ri\n"
    changed = words(
        from_table(tmp_path, table, {"made.edits": ["change"], "made.count": 99}), "made"
    )
    assert "pak.ra" in changed and all(word.index(".") == 3 for word in changed)
    deleted = words(from_table(tmp_path, table, {"made.edits": ["delete"]}), "made")
    assert set(deleted[:5]) == {"at.ra", "ptra", "pa.ra", "pat.a", "patr"}


def test_swaps_and_stress_shifts_are_made_on_request(tmp_path):
    made = words(from_table(tmp_path, "word\npaˈtaki", {"made.edits": ["stress"]}), "made")
    assert sorted(made) == ["pa.ta.ˈki", "ˈpa.ta.ki"]
    made = words(from_table(tmp_path, "word\nˈpat", {"made.edits": ["swap"]}), "made")
    assert sorted(made) == ["ˈapt", "ˈpta"]


def test_no_loser_is_a_winner_of_any_phase(tmp_path):
    text = '[[phase]]\nname = "a"\nwinners = ["{p,t,k}{a,i}{,n}"]\n'
    text += '[[phase]]\nname = "b"\nwinners = ["{p,t}ak", "{a,i}"]'
    task = loaded(tmp_path, text, {"made.count": 1000}).task
    forms = {label: set() for label in ("winner", "made")}
    for row in task.stimuli:
        forms[row.label].add(task.words[task.number[row.word]].segments)
    assert forms["made"] and not forms["made"] & forms["winner"]


def test_it_is_said_when_no_loser_can_be_made(tmp_path):
    with pytest.raises(InputError, match="no loser can be made for 'pa'"):
        loaded(tmp_path, 'winners = ["{p,t}a"]', {"made.edits": ["change"]})


def test_no_test_item_is_trained_on_whatever_its_label(tmp_path):
    text = 'winners = ["{p,t,k}{a,i}{p,t}a"]\n'
    alone = words(loaded(tmp_path, text), "made")
    assert alone == words(loaded(tmp_path, text, {"seed": 5}), "made")
    assert alone == words(loaded(tmp_path, text + '[test]\nwinners = ["zuʒo"]'), "made")
    tests = '[test]\nwinners = ["{}"]\nlosers = ["{}"]'
    one, other = (
        words(loaded(tmp_path, text + tests.format(*pair)), "made")
        for pair in (alone[:2], alone[1::-1])
    )
    assert one == other and not set(alone[:2]) & set(one)


def test_symbols_that_would_run_together_are_spaced(tmp_path):
    written(tmp_path, ",syll,ant\nS,-,+\nH,-,0\nSH,-,-\nA,+,0\n", "chart.csv")
    text = 'features = "chart.csv"\nwinners = ["H A S", "SH A"]\n[made]\ncount = 99'
    assert ("S", "H", "A", "S") in [word.segments for word in loaded(tmp_path, text).task.words]


def test_winners_alone_teach_a_pattern_that_generalises(tmp_path):
    text = 'winners = ["{p,t,m}{a,i}{k,n,s}{a,u}"]\nlearner = "maxent"\ntrials = 300\n'
    text += '[test]\nwinners = ["kanu", "sipa"]\nlosers = ["kans", "sipta"]'
    assert json.loads(simulate(loaded(tmp_path, text), 1)["result.json"])["test"] > 0.9


def test_a_near_miss_may_lack_any_weak_syllable(tmp_path):
    experiment = from_table(tmp_path, "word\nkiˈtanu\nmulˈpi\n", {"made.edits": ["syllable"]})
    made = [{"".join(word.segments) for word in losers} for _, *losers in families(experiment)]
    assert made == [{"tanu", "kita"}, {"pi"}]
