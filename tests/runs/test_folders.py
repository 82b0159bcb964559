"""What every command that writes a folder may and may not do to it."""

import errno
import shutil
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure
from support.commands import contents

import breeder
from breeder.cli import main
from breeder.runs import folder as folders
from breeder.runs import record
from phonology.errors import InputError

SMALL = {"runs": 3, "trials": 12, "population": 50}
OUT = Path("out")
FORMAT_1 = Path(__file__).parent.parent / "formats" / "1"

INPUTS = {
    "t.csv": "Input,Output,Frequency,NoCoda,Max\npat,pat,3,1,0\npat,pa,9,0,1\n",
    "t.toml": 'kind = "tableaux"\ntableaux = "t.csv"\nsteps = 5\n[learners.a]\n[learners.b]\n',
    "r.csv": "participant,winner,loser,correct\na,pad,bat,1\na,tib,dip,0\nb,pad,bat,0\n",
    "p.csv": "input,word\npad,pat\npad+a,pada\nlib,lip\nlib+a,liba\nkat+a,kata\n",
    "words.txt": "pata\ntapi\nkipu\nputa\ntiki\nkapa\n",
}
FEW = "--runs 2 --set trials=6 --set population=20"
SEARCH = "--runs 2 --set offspring=100 --set immigrants=100"
COMMANDS = {
    "experiment": f"run voicing {FEW}",
    "comparison": f"compare voicing {FEW} --vary epsilon=0.1,0.5",
    "lexicon": f"learn words.txt {SEARCH} --set generations=1 --set choices=1000",
    "problem": f"solve p.csv {SEARCH} --set folds=1",
    "replay": "replay r.csv --runs 2 --set population=20",
    "tableaux": "run t.toml",
    "trajectories": "tableaux learn t.csv --steps 5",
    "bounds": "run winnow-bounds --runs 2",
    "pareto": "run pareto --runs 2 --set generations=2 --set settings.population=8",
    "fit": "fit t.csv",
}
every_kind = pytest.mark.parametrize("kind", COMMANDS)
OLD_KINDS = [kind for kind in COMMANDS if (FORMAT_1 / kind).exists()]


def command(line, status=0):
    result = CliRunner().invoke(main, line.split())
    assert result.exit_code == status, result.output or result.exception
    return result.stderr if status else result.stdout


@pytest.fixture(scope="module", autouse=True)
def blank_figures():
    """Drawing would take most of the time here. test_figures_repeat covers what is drawn."""
    usual = Figure.savefig
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Figure, "savefig", lambda _, *a, **k: usual(Figure((0.1, 0.1)), *a, **k))
        yield usual


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A finished folder of any kind, which is made once."""
    home = tmp_path_factory.mktemp("made")
    for name, text in INPUTS.items():
        (home / name).write_text(text)

    def folder(kind):
        if not (home / kind).exists():
            with pytest.MonkeyPatch.context() as patch:
                patch.chdir(home)
                if kind == "small":
                    breeder.run("voicing", kind, SMALL)
                else:
                    command(f"{COMMANDS[kind]} --out {kind}")
        return home / kind

    return folder


@pytest.fixture
def begin(made, monkeypatch):
    """Work beside the inputs, with `out` a copy of some results."""
    home = made("fit").parent
    monkeypatch.chdir(home)
    shutil.rmtree(OUT, ignore_errors=True)

    def copy(kind):
        shutil.copytree(made(kind), OUT)
        return contents(OUT)

    return copy


def put(*names):
    for name in names:
        (OUT / name).parent.mkdir(exist_ok=True, parents=True)
        (OUT / name).write_text("mine")
    return dict.fromkeys(names, b"mine")


def files():
    return {name: content for name, content in contents(OUT).items() if content is not False}


def refused(message, experiment="voicing", settings=SMALL, **options):
    before = contents(OUT)
    with pytest.raises(InputError, match=message):
        breeder.run(experiment, OUT, settings, **options)
    assert contents(OUT) == before


@every_kind
def test_results_are_not_replaced_unasked(kind, begin):
    before = begin(kind)
    assert "already holds results" in command(f"{COMMANDS[kind]} --out out", 2)
    assert contents(OUT) == before


def test_a_folder_of_the_users_is_never_taken(begin):
    begin("small")
    refused("not both", resume=True, overwrite=True)
    (OUT / ".breeder").unlink()
    refused("not results", overwrite=True)


THEIRS = ("notes.txt", "items.csv", "report.html", "runs/0001 copy/curve.csv", "checkpoints/1.npz")


@every_kind
def test_overwriting_deletes_what_we_wrote_and_nothing_else(kind, begin, made):
    begin(kind)
    theirs = put(*THEIRS)
    command("fit t.csv --out out --overwrite")
    fresh = {
        name: content for name, content in contents(made("fit")).items() if content is not False
    }
    assert files() == fresh | theirs


@pytest.mark.parametrize("kind", OLD_KINDS)
def test_so_it_does_in_a_folder_of_format_1(kind, begin, made):
    shutil.copytree(FORMAT_1 / kind, OUT)
    if not (OUT / "summary.txt").exists():
        put("summary.txt")
        assert "not one of the results" in command("fit t.csv --out out --overwrite", 2)
        (OUT / "summary.txt").unlink()
    theirs = put(*(name for name in THEIRS if not (OUT / name).exists()))
    command("fit t.csv --out out --overwrite")
    assert files().keys() == contents(made("fit")).keys() | theirs.keys()
    assert theirs.items() <= files().items()


def test_a_report_of_ours_goes_with_its_results_and_spares_one_of_the_users(begin):
    begin("small")
    put("report.html")
    assert "not one of the results" in command("report out", 2)
    (OUT / "report.html").unlink()
    command("report out")
    command("fit t.csv --out out --overwrite")
    assert not (OUT / "report.html").exists()


@pytest.mark.parametrize("name", ["runs/0002/tree.svg", "runs/0099/curve.csv", "chart.csv"])
def test_a_file_of_the_users_that_is_in_the_way(name, begin):
    begin("small")
    put(name)
    Path("chart.txt").write_text("\tsyll\tvoice\na\t+\t+\np\t-\t-\nb\t-\t+\n")
    Path("own.toml").write_text('features = "chart.txt"\nwinners = ["pab"]\nlosers = ["bap"]')
    refused(f"{name} is not one of the results", "own.toml", overwrite=True)


def test_links_are_not_followed(begin, tmp_path):
    begin("small")
    shutil.move(OUT / "runs", tmp_path / "archive")
    (OUT / "runs").symlink_to(tmp_path / "archive")
    refused("not one of the results", overwrite=True)
    assert len(list(tmp_path.glob("archive/*/result.json"))) == 3


def test_a_record_cannot_name_files_outside_its_folder(begin):
    begin("fit")
    Path("thesis.txt").write_text("mine")
    record.add(OUT, dict.fromkeys(["../thesis.txt", str(Path("thesis.txt").resolve())], "0" * 64))
    command("fit t.csv --out out --overwrite")
    assert Path("thesis.txt").exists()


@pytest.mark.parametrize(
    ("kind", "line"),
    [
        ("experiment", "run out/experiment.toml --overwrite --out out"),
        ("experiment", "run out/stimuli.csv --overwrite --out out"),
        ("experiment", "run voicing --set stimuli=out/stimuli.csv --overwrite --out out"),
        ("experiment", "inspect out --out out/manifest.json"),
        ("experiment", "plot out --out out/curves.png"),
        ("comparison", "run out/1-0.1/experiment.toml --overwrite --out out"),
        ("lexicon", "learn out/lexicon.csv --overwrite --out out"),
        ("tableaux", "run out/experiment.toml --overwrite --out out"),
        ("fit", "fit t.csv --initial out --overwrite --out out"),
        ("fit", "fit t.csv --initial out/weights.csv --overwrite --out out"),
        ("fit", "draw *a --features out/weights.csv --format text --out out/weights.csv"),
    ],
)
def test_no_command_replaces_one_of_its_inputs(kind, line, begin):
    before = begin(kind)
    assert "Choose another --out" in command(line, 2)
    assert contents(OUT) == before


def test_an_input_that_has_the_name_of_another_kinds_results(begin):
    shutil.copytree(FORMAT_1 / "fit", OUT)
    shutil.copy("t.csv", OUT / "replications.csv")
    command("fit out/replications.csv --out out --overwrite")
    assert (OUT / "replications.csv").read_text() == INPUTS["t.csv"]


@every_kind
def test_a_full_disk_costs_no_old_results(kind, begin, monkeypatch):
    before, add = begin(kind), record.add

    def full_at_the_end(folder, digests):
        if digests.keys() & {"summary.txt", "fit.png"}:
            raise OSError(errno.ENOSPC, "No space left on device")
        add(folder, digests)

    with monkeypatch.context() as patch:
        patch.setattr(record, "add", full_at_the_end)
        assert "No space left" in command(f"{COMMANDS[kind]} --out out --overwrite", 2)
    assert {name: each for name, each in contents(OUT).items() if ".new" not in name} == before
    command(f"{COMMANDS[kind]} --out out --{'overwrite' if kind == 'fit' else 'resume'}")
    assert contents(OUT) == before


@pytest.mark.parametrize("renames", [0, 1, 2, 4])
def test_a_replacement_that_is_stopped_halfway_is_finished_later(renames, begin, made, monkeypatch):
    begin("fit")
    replace, left = Path.replace, iter(range(renames))

    def stopping(path, target):
        if ".breeder.ready" in path.parts and next(left, None) is None:
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", stopping)
        breeder.run("voicing", OUT, SMALL, overwrite=True)
    breeder.run("voicing", OUT, SMALL, resume=True)
    assert contents(OUT) == contents(made("small"))


@every_kind
def test_the_folder_is_claimed_before_the_work(kind, begin, monkeypatch):
    def never(*_, **__):
        raise AssertionError("the work began")

    monkeypatch.setattr("breeder.runs.job._missing", never)
    monkeypatch.setattr("breeder.maxent.fit", never)
    with folders.claim(OUT, [], []):
        assert "Another command" in command(f"{COMMANDS[kind]} --out out --overwrite", 2)
    assert "cannot be written" in command(f"{COMMANDS[kind]} --out t.csv/out", 2)


def test_work_that_fails_at_once_leaves_no_folder(begin):
    assert "must return" in command("run voicing --set selection=operator:is_ --out out", 2)
    assert not OUT.exists()


@pytest.mark.parametrize(
    ("settings", "options", "message"),
    [
        ({"epsilom": 1}, {}, "no setting"),
        ({"selection": "nowhere:select"}, {}, "cannot be loaded"),
        ({"selection": "operator:is_"}, {}, "must return a list"),
        ({"constraint": [{"tree": "*[", "weight": 0.01}]}, {}, r"\*\["),
        ({"choices": 100}, {}, "choices is 100"),
        ({}, {"jobs": 0}, "jobs cannot be 0"),
    ],
)
def test_nothing_is_overwritten_for_settings_that_fail(settings, options, message, begin):
    begin("small")
    refused(message, settings=SMALL | settings, overwrite=True, **options)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 1}, "seed was 0, and is now 1"),
        ({"runs": 4}, "runs was 3"),
        ({"mutation.gain": 0.2}, "mutation.gain was 0.1"),
        ({"classes.T": ["i"]}, "other stimuli"),
    ],
)
def test_resuming_with_other_settings_is_refused(change, message, begin):
    begin("small")
    refused(message, settings=SMALL | change, resume=True)


@pytest.mark.parametrize(("kind", "name"), [("replay", "r.csv"), ("tableaux", "t.csv")])
def test_resuming_with_other_data_is_refused(kind, name, begin):
    begin(kind)
    try:
        Path(name).write_text(INPUTS[name].replace("1,0", "2,0").replace("dip,0", "dip,1"))
        assert "after a change to the" in command(f"{COMMANDS[kind]} --out out --resume", 2)
    finally:
        Path(name).write_text(INPUTS[name])


def test_resuming_with_another_list_of_constraints_is_refused(begin):
    line = f"{COMMANDS['lexicon']} --set confine=trees.txt --out out --resume"
    Path("trees.txt").write_text("*C C\n")
    command(line)
    Path("trees.txt").write_text("*V V\n")
    assert "after a change to the list of constraints" in command(line, 2)


@pytest.mark.parametrize("changed", ["own_scheme.py", "own_size.py"])
def test_resuming_after_the_users_code_has_changed_is_refused(changed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("own_size.py").write_text("SIZE = 2\n")
    Path("own_scheme.py").write_text(
        "from deap import tools\nfrom own_size import SIZE\n"
        "def select(population, k):\n    return tools.selTournament(population, k, SIZE)\n"
    )
    for module in ("own_size", "own_scheme"):
        monkeypatch.delitem(sys.modules, module, raising=False)
    settings = SMALL | {"selection": "own_scheme:select"}
    breeder.run("voicing", OUT, settings)
    breeder.run("voicing", OUT, settings, resume=True)
    Path(changed).write_text(Path(changed).read_text().replace("SIZE)", "3)").replace("= 2", "= 3"))
    refused("a change to the code of own_scheme:select", settings=settings, resume=True)


@pytest.mark.parametrize("kind", [kind for kind in COMMANDS if kind != "fit"])
def test_resuming_remakes_whatever_is_cut_or_changed(kind, begin):
    before = begin(kind)
    for path in record.files(OUT):
        content = path.read_bytes()
        if path.name == "result.json":
            path.write_bytes(content[:-1] + b"?")
        elif not path.name.startswith("."):
            path.write_bytes(content[: len(content) // 2])
    command(f"{COMMANDS[kind]} --out out --resume")
    assert contents(OUT) == before


@pytest.mark.parametrize(
    ("name", "option", "kept"),
    [
        ("summary.txt", "resume", "summary.txt"),
        ("summary.txt", "overwrite", "summary.edited-1.txt"),
        ("stimuli.csv", "resume", "stimuli.edited-1.csv"),
        ("runs/0002/population.csv", "resume", "runs-0002-population.edited-1.csv"),
        ("runs/0002/population.csv", "overwrite", "runs-0002-population.edited-1.csv"),
    ],
)
def test_what_the_user_has_edited_is_kept(name, option, kept, begin):
    before = begin("small")
    (OUT / name).write_bytes(edited := before[name] + b"a note of mine")
    with pytest.warns(folders.EditedFileWarning, match=kept):
        breeder.run("voicing", OUT, SMALL, **{option: True})
    assert contents(OUT) == before | {kept: edited}


@pytest.mark.parametrize(
    ("kind", "name", "line"),
    [
        ("problem", "problem.csv", "produce out --input pat"),
        ("lexicon", "lexicon.csv", "inspect out"),
        ("experiment", "stimuli.csv", "why out pad bat"),
        ("experiment", "experiment.toml", "inspect out"),
        ("experiment", "runs/0001/curve.csv", "plot out --out plot.png"),
    ],
)
def test_nothing_is_answered_from_a_file_that_is_cut_short(kind, name, line, begin):
    lines = begin(kind)[name].splitlines(keepends=True)
    (OUT / name).write_bytes(b"".join(lines[:-1]))
    assert f"{name} is damaged or edited" in command(line, 2)


@pytest.mark.parametrize("line", ["inspect out --out mine.tex", "draw *a --out mine.svg"])
def test_a_lone_file_replaces_only_what_we_wrote(line, begin, tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path)
    begin("small")
    path = Path(line.split()[-1])
    path.unlink(missing_ok=True)
    command(line)
    command(line)
    path.write_bytes(edited := path.read_bytes() + b"a note of mine")
    assert "Move it" in command(line, 2)
    assert path.read_bytes() == edited


def test_python_is_told_of_arguments_and_a_command_of_flags(begin):
    begin("small")
    refused("Choose another `out`, or overwrite=True")
    assert "Choose another --out, or --overwrite" in command("run voicing --out out", 2)


def test_figures_repeat(begin, blank_figures, monkeypatch):
    monkeypatch.setattr(Figure, "savefig", blank_figures)
    first, second = (breeder.run("t.toml") for _ in range(2))
    assert contents(first.folder) == contents(second.folder)


def test_resuming_mends_what_a_power_cut_leaves(begin):
    before = begin("small")
    (OUT / "runs/0001/history.npz").write_bytes(b"")
    theirs = put("runs/0001/notes.txt")
    put(".breeder.draft/runs/0003/curve.csv", ".0123456789abcdef.tmp")
    shutil.rmtree(OUT / "runs/0003")
    with (OUT / ".breeder").open("a") as file:
        file.write("0123")
    breeder.run("out/experiment.toml", OUT, resume=True)
    assert contents(OUT) == before | theirs


@pytest.mark.parametrize(
    ("kind", "is_old"), [(kind, False) for kind in COMMANDS] + [(kind, True) for kind in OLD_KINDS]
)
def test_inspect_and_report_open_it(kind, is_old, begin):
    shutil.copytree(FORMAT_1 / kind, OUT) if is_old else begin(kind)
    expected = {
        "problem": "came out right",
        "experiment": "macro-constraint",
        "comparison": "Success rate",
        "lexicon": "constraint",
        "replay": "log-likelihood",
        "bounds": "least margin",
        "pareto": "most accurate tree",
    }.get(kind, "NoCoda")
    assert expected in command("inspect out")
    assert command("inspect out --json").startswith("[")
    command("report out --jobs 1")
    page = (OUT / "report.html").read_text(encoding="utf-8")
    assert kind in ("experiment", "lexicon") or expected in page


@pytest.mark.parametrize("kind", ["tableaux", "comparison"])
def test_the_function_run_takes_what_the_command_does(kind, begin):
    Path("c.toml").write_text('kind = "comparison"\nexperiment = "voicing"\nvary.epsilon = [1, 2]')
    given = ("t.toml", {}) if kind == "tableaux" else ("c.toml", SMALL)
    assert breeder.run(given[0], OUT, given[1]).kind == kind


def test_a_population_that_hits_its_limit_is_reported_on_both_streams(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    line = "run voicing --out free --runs 1 --quiet --set policy=free --set population_limit=900"
    result = CliRunner().invoke(main, line.split())
    assert result.exit_code == 0
    assert result.stderr.startswith("Warning: free: 1 of the runs ended early.")
    assert "limit of 900" in result.stderr
    assert "limit of 900" in result.stdout
