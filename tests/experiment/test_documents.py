import json
import re
import tomllib
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from msgspec import NODEFAULT
from msgspec.structs import fields
from support.experiments import VOICING, loaded, words, written

import breeder
from breeder.cli import main
from breeder.experiment import documents
from breeder.experiment.schema import Section
from breeder.experiment.settings import Phase, Settings, StartingConstraint
from phonology import InputError

PAIR = 'winners = ["pad"]\nlosers = ["bat"]\n'
NO_DEFAULTS = (None, "", (), NODEFAULT)
REFERENCE = Path(__file__).parents[2] / "docs" / "settings.md"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("trails = 3", "no setting 'trails'. Did you mean 'trials'?"),
        ("[mutation]\ngian = 0.1", "no setting 'gian' in mutation. Did you mean 'gain'?"),
        ("[mutaton]\ngain = 0.1", "Did you mean 'mutation'?"),
        ("[mutation]\nruns = 3", "The line for runs goes above any [table]."),
        ("gain = 0.1", "The line for gain goes under [mutation]."),
        ('[classes]\nV = ["a"]\nruns = 3', "The line for runs goes above any [table]."),
        ('[groups.a]\nwinners = ["pa"]\n[groups.b]\nwiners = []', "'winers' in groups.b"),
        ('[[phase]]\nname = "a"\n[phase.groups.x]\nloosers = []', "in phase 1, groups.x. Did"),
        ('[groups.b]\nwinners = "{p,t}a, ka"', 'b.winners is a list, such as ["{p,t}a", "ka"]'),
        ('[limits]\nrestrictions = "[+high, +low]"', 'such as ["[+high, +low]"]'),
        ('[limits]\nfeatures = "voice"', "A list goes in square brackets."),
        ('[limits]\nfeatures = ["vioce"]', "limits.features: There is no feature 'vioce'"),
        ('[limits]\nrestrictions = ["[+hihg]"]', "limits.restrictions: Cannot read"),
        ("zeta = nan", "zeta must be a number above 0.0, not nan."),
        ("epsilon = inf", "epsilon must be a number of at most 10.0, not inf."),
        ("frequency = inf", "frequency must be"),
        ('[[constraint]]\ntree = "*C"\nweight = inf', "constraint 1, weight must be"),
        ("runs = 2.5", "runs must be a whole number, not 2.5."),
        ('mating = "no"', "mating must be true or false, not 'no'."),
        ('order = "rnadom"', "order cannot be 'rnadom'. Did you mean 'random'?"),
        ("noise = .1", "0.5 needs its 0. Invalid value (at line 3, column 9): noise = .1"),
        ('[constraint]\ntree = "*C"', "begins with [[constraint]]"),
        ("[[constraint]]\nweight = 1", "constraint 1 needs a tree."),
        ('[[constraint]]\ntree = "*C"\n[[constraint]]\ntree = "*[+x]"', "constraint 2: Cannot"),
        ('[classes]\na = ["i"]', "the class 'a' has the name of a segment"),
        ("[classes]\nV = []", "the class 'V' needs a name and at least one member"),
        ('sets = [["pa"]]', "sets: the set ['pa'] needs a winner and then its losers"),
        ('sets = [["{p,t}a", "ba"]]', "differ in size"),
        ('[test]\nwinners = ["{p,t"]', "test.winners: the braces"),
        ('[groups.g]\nlosers = ["CV"]', "groups.g.losers: Cannot read the word 'CV'"),
        (f'[test]\nlosers = ["{"{a,e,i}" * 40}"]', "has over 50,000 words"),
        ('[geometry]\nLar = ["voice"]', "geometry: A geometry must list"),
        ('[groups.g]\nlosers = ["p a d"]', "'p a d' is both winner and loser"),
        ('[[phase]]\nname = "L2"', "the phase 'l2' has no stimuli"),
    ],
)
def test_a_bad_file_gets_one_message_with_the_place(tmp_path, text, message):
    with pytest.raises(InputError, match=re.escape(message)) as refusal:
        loaded(tmp_path, PAIR + text)
    assert str(refusal.value).startswith(str(tmp_path / "experiment.toml"))


def all_entries():
    for entry in fields(Settings):
        if isinstance(entry.default, Section):
            yield from ((f"{entry.name}.", inner) for inner in fields(entry.default))
        else:
            yield "", entry


@pytest.mark.parametrize("value", [float("nan"), float("inf"), -float("inf")])
def test_no_setting_takes_what_is_not_a_number(value):
    for table, entry in all_entries():
        with pytest.raises(InputError, match=entry.name):
            breeder.load("voicing", {table + entry.name: value})


def test_overrides_reach_into_tables_and_may_come_from_numpy():
    settings = breeder.load("voicing", {"trials": np.int64(5), "mutation": {"gain": 0.3}}).settings
    assert (settings.trials, settings.mutation.gain, settings.mutation.lose) == (5, 0.3, 0.1)


def test_a_typed_path_is_taken_from_the_working_folder_first(tmp_path, monkeypatch):
    (home := tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path)
    for folder, name, word in [(tmp_path, "a", "pa"), (home, "a", "ti"), (home, "b", "ku")]:
        written(folder, f"word,label\n{word},winner\nbat,loser\n", f"{name}.csv")
    path = written(home, 'stimuli = "a.csv"')
    assert words(breeder.load(path), "winner") == ["ti"]
    assert words(breeder.load(path, {"stimuli": "a.csv"}), "winner") == ["pa"]
    assert words(breeder.load(path, {"stimuli": "b.csv"}), "winner") == ["ku"]
    with pytest.raises(InputError, match=re.escape(str(tmp_path / "c.csv"))):
        breeder.load(path, {"stimuli": "c.csv"})


def test_the_starter_loads_as_it_is_and_shows_the_true_defaults(tmp_path):
    (path,) = breeder.init(tmp_path / "new" / "mine.toml")
    assert len(words(breeder.load(path), "winner")) == 27
    text = re.sub(r"^#(?=\S)", "", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
    shown = documents.convert(tomllib.loads(text), Settings, "uncommented")
    for table, entry in all_entries():
        value = getattr(getattr(shown, table[:-1]) if table else shown, entry.name)
        assert value == entry.default if entry.default not in NO_DEFAULTS else value
    assert loaded(
        tmp_path, re.sub(r"(?m)^(stimuli|features|bias) = .*csv.*", "", text)
    ).task.test_items


def test_a_tables_settings_are_described_in_its_help_and_once_in_the_starter(tmp_path):
    assert "\ngain\n    Gain a dependent.\n" in breeder.Mutation.__doc__
    (path,) = breeder.init(tmp_path / "mine.toml")
    assert "\n# What may evolve.\n[limits]\n" in path.read_text(encoding="utf-8")


def test_settings_that_are_no_dict_are_refused():
    with pytest.raises(InputError, match="Settings are a dict"):
        breeder.load("voicing", ["runs=2"])


def test_init_overwrites_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mine = written(tmp_path, VOICING)
    assert CliRunner().invoke(main, ["init"]).exit_code == 2
    assert mine.read_text(encoding="utf-8") == VOICING
    table = written(tmp_path, "mine", "devoicing.csv")
    with pytest.raises(InputError, match=r"devoicing\.csv is there already"):
        breeder.init(source="devoicing")
    assert table.read_text() == "mine" and not Path("devoicing.toml").exists()
    with pytest.raises(InputError, match="Did you mean 'voicing'"):
        breeder.init(source="voicng")


def test_a_copy_of_a_bundled_experiment_is_that_experiment(tmp_path):
    path, table = breeder.init(tmp_path / "mine.toml", "devoicing")
    assert table.name == "devoicing.csv"
    assert breeder.load(path).task.words == breeder.load("devoicing").task.words
    assert breeder.init(tmp_path / "second.toml", "devoicing") == [tmp_path / "second.toml"]


def test_the_reference_has_exactly_the_settings_of_the_code():
    described = list(all_entries())
    described += [("constraint.", entry) for entry in fields(StartingConstraint)]
    described += [("phase.", entry) for entry in fields(Phase)[-3:]]
    expected = set()
    for table, entry in described:
        shown = "" if entry.default in NO_DEFAULTS else f"`{json.dumps(entry.default)}`"
        expected.add((table + entry.name, shown))
    settings, _ = REFERENCE.read_text(encoding="utf-8").split("## Stimulus tables")
    listed, table = set(), ""
    for line in settings.splitlines():
        if heading := re.match(r"## |Under `\[(\w+)\]`", line):
            table = f"{heading[1]}." if heading[1] else ""
        elif line.startswith("| `"):
            _, names, default, *_ = line.split("|")
            listed |= {(table + name, default.strip()) for name in re.findall("`(.*?)`", names)}
    assert listed == expected
