"""All the participants here are made up or simulated."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.special import expit
from scipy.stats import binom
from support.experiments import VOICING, loaded, rows, written

import breeder
from breeder.analysis.participants.likelihood import LAPSES, Estimates, fit, log_likelihoods
from breeder.analysis.participants.reporting import replay_document
from breeder.analysis.participants.sessions import read_sessions
from breeder.cli import main
from breeder.runs.constraint_set import gradient_learner
from phonology import InputError

HEADER = "participant,winner,loser,correct,feedback\n"
MAXENT = {"learner": "maxent"}
# One constraint that breeds true and freely, so that the learner's state is a single count.
COUNTING = {
    "constraint": [{"tree": "*[-voice]]σ", "weight": 0.5, "freeze": ["form"]}],
    "population": 1,
    "zeta": 0.5,
    "epsilon": 0.5,
    "policy": "free",
}


@pytest.fixture(autouse=True)
def unrendered(monkeypatch):
    """Figures are built and saved, but not rendered, which takes most of a small job's time."""
    monkeypatch.setattr("breeder.figures.figure_bytes", lambda figure, suffix: b"")


def replayed(folder, text, **options):
    return breeder.replay_participants(written(folder, text, "responses.csv"), **options)


def session(answers, feedback=None, who="s"):
    told = feedback or [1] * len(answers)
    return "".join(f"{who},pad,bat,{a},{f}\n" for a, f in zip(answers, told, strict=True))


def exact_likelihood(answers, feedback, lapse):
    """The forward algorithm over the number of copies. An error gives each 1 or 2 offspring."""
    states = {1: 1.0}
    for answer, teaches in zip(answers, feedback, strict=True):
        following = {}
        for copies, chance in states.items():
            right = expit(0.5 * copies)
            if answer != "":
                right = (1 - lapse) * right + lapse / 2
            kept, erred = chance * right * (answer != 0), chance * (1 - right) * (answer != 1)
            following[copies] = following.get(copies, 0) + kept + erred * (not teaches)
            for more in range(copies + 1 if teaches and erred else 0):
                gained = erred * binom.pmf(more, copies, 0.5)
                following[copies + more] = following.get(copies + more, 0) + gained
        states = following
    return np.log(sum(states.values()))


def test_the_breeders_likelihood_is_the_exact_one(tmp_path):
    lapse = 0.03
    answers = [0, 1, 0, 0, "", 0, 0, *[1] * 10, 0, 0, 0, *[1] * 40]
    feedback = [1, 1, 0, *[1] * (len(answers) - 3)]
    text = HEADER + session(answers, feedback)
    replay = replayed(tmp_path, text, settings=COUNTING | {"runs": 500}, lapse=lapse)
    expected = exact_likelihood(answers, feedback, lapse)
    assert replay.ranking.log_likelihood[0] == pytest.approx(expected, abs=0.5)
    assert 0 < replay.ranking.monte_carlo_error[0] < 0.5
    assert replay.ranking.responses[0] == len(answers) - 1


def test_predictions_are_the_mean_of_learners_that_never_saw_the_responses(tmp_path):
    text = HEADER + session([1, 1], who="right") + session([0, 0], who="wrong")
    predictions = replayed(tmp_path, text, settings=COUNTING | {"runs": 300}).predictions
    first = expit(0.5)
    second = first + (1 - first) * 0.5 * (expit(1) - first)
    assert predictions.p_winner.tolist() == pytest.approx([first, second] * 2, abs=0.01)
    assert predictions.p_response[2] == pytest.approx(1 - first)


def test_maxent_replays_as_it_runs(tmp_path):
    settings = {**MAXENT, "trials": 6, "order": "given"}
    pairs = [("pad", "bat"), ("tib", "dip"), ("kid", "ɡat")]
    experiment = loaded(tmp_path, f"sets = {[list(pair) for pair in pairs]}", settings)
    sequence = experiment.sequence(0)
    list(gradient_learner(experiment).take(sequence))
    answers = [1, 0, 1, 1, 0, 1]
    trials = zip(itertools.cycle(pairs), answers)
    text = HEADER + "".join(f"s,{winner},{loser},{a},1\n" for (winner, loser), a in trials)
    replay = replayed(tmp_path, text, settings=MAXENT, lapse=0.1)
    assert replay.predictions.p_winner.tolist() == pytest.approx(sequence.probabilities[:, 0])
    chances = sequence.probabilities[range(6), 1 - np.array(answers)]
    assert replay.ranking.log_likelihood[0] == pytest.approx(np.log(0.9 * chances + 0.05).sum())


@pytest.mark.parametrize(
    "settings", [MAXENT, COUNTING, {"memory": 5, "mutation.exposure_below": 1}]
)
def test_trials_without_feedback_teach_nothing(tmp_path, settings):
    options = {"settings": settings | {"runs": 3}}
    plain = replayed(tmp_path, HEADER + session([0] * 12), **options).predictions
    text = HEADER + session([0] * 6) + "s,ʃum,pad,0,no\n" * 4 + session([0] * 6)
    mixed = replayed(tmp_path, text, **options).predictions
    assert mixed[mixed.feedback == 1].p_winner.tolist() == pytest.approx(plain.p_winner.tolist())


def test_each_participant_has_their_own_pattern_and_their_own_seed(tmp_path):
    other = "t,bat,pad,1,1\n" * 20
    both = replayed(tmp_path, HEADER + other + session([1] * 20), settings=MAXENT).predictions
    assert (both[both.trial == 20].p_winner > 0.9).all()
    options = {"settings": COUNTING | {"runs": 5}, "lapse": 0.1}
    own = session([0, 0, 1, 0, 1])
    fits = [replayed(tmp_path, HEADER + t + own, **options).participants for t in ("", other)]
    assert fits[0].log_likelihood.iloc[-1] == fits[1].log_likelihood.iloc[-1]


def test_exposure_to_winners_alone_predicts_a_test(tmp_path):
    heard = ["".join(parts) for parts in itertools.product("ptm", "ai", "kn", "au")] * 3
    text = "participant,phase,winner,loser,response\n" + "".join(f"s,study,{w}\n" for w in heard)
    replay = replayed(tmp_path, text + "s,test,kanu,kanp,kanu", settings=MAXENT | {"runs": 3})
    assert replay.predictions.p_winner.count() == 1
    assert replay.predictions.p_response.iloc[-1] > 0.8


def test_the_lapse_rate_is_recovered():
    guesses = np.random.default_rng(0).random(5000) < 0.2 * 2 / 3
    path = np.where(guesses, -np.inf, 0)[None]
    exact = log_likelihoods(path, np.zeros(1), np.full(5000, 3), LAPSES)
    fitted = fit([Estimates(exact[None], np.ones(1), exact)], LAPSES, np.random.default_rng(0))
    assert (fitted.lapse, fitted.error) == pytest.approx((guesses.mean() * 3 / 2, 0), abs=0.004)


def test_runs_are_spent_only_while_the_ranking_is_in_doubt(tmp_path):
    text = HEADER + session([0] * 4 + [1] * 30)
    options = {"settings": COUNTING | {"runs": 600}, "lapse": 0.01}
    del options["settings"]["epsilon"]
    clear = replayed(tmp_path, text, vary={"epsilon": [0.01, 0.9]}, **options).ranking
    assert clear[["condition", "rank", "runs"]].values.tolist() == [
        ["epsilon=0.9", 1, 200],
        ["epsilon=0.01", 2, 200],
    ]


def test_a_discovery_that_no_run_has_made_still_counts_as_doubt(tmp_path):
    # The paper's breeder seldom finds anything in ten errors, but one that did would fit best.
    text = HEADER + session([0] * 10 + [1] * 15)
    options = {"settings": {"runs": 216, "population": 20}, "lapse": 0.05, "out": tmp_path / "out"}
    options["vary"] = {"learner": ["breeder", "maxent"]}
    options["settings"]["maxent.rate"] = 0.02
    ranking = replayed(tmp_path, text, **options).ranking.set_index("condition")
    assert ranking["rank"].tolist() == [1, 1]
    assert ranking.runs.to_dict() == {"learner=breeder": 216, "learner=maxent": 1}
    assert ranking.monte_carlo_error["learner=breeder"] > 1
    assert "Too close to call" in (tmp_path / "out" / "summary.txt").read_text(encoding="utf-8")
    resumed = replayed(tmp_path, text, resume=True, **options).ranking.set_index("condition")
    assert resumed.equals(ranking)


def test_the_settings_that_simulated_the_data_rank_first(tmp_path):
    experiment, text = (
        loaded(tmp_path, VOICING, {**MAXENT, "trials": 150, "maxent.rate": 1}),
        HEADER,
    )
    for seed in range(6):
        sequence = experiment.sequence(seed)
        list(gradient_learner(experiment).take(sequence))
        trials = zip(*map(sequence.curve().get, ("winner", "loser", "error")), strict=True)
        text += "".join(f"simulated {seed},{w},{x},{1 - error},1\n" for w, x, error in trials)
    options = ["--set", "learner=maxent", "--set", "maxent.size=4", "--out", str(tmp_path / "out")]
    arguments = ["replay", str(written(tmp_path, text, "simulated.csv")), *options]
    outcome = CliRunner().invoke(main, [*arguments, "--vary", "maxent.rate=0.1,1,10"])
    assert "900 responses from 6 participants" in outcome.stdout
    best, second, _ = rows(tmp_path / "out" / "ranking.csv")
    assert best["condition"] == "maxent.rate=1" and float(best["lapse"]) < 0.1
    assert float(second["difference"]) < 0 < float(second["standard_error"])
    assert len(rows(tmp_path / "out" / "predictions.csv")) == 2700
    assert "already holds results" in CliRunner().invoke(main, arguments).stderr


def test_sessions_are_read_in_the_order_of_their_trial_numbers(tmp_path):
    text = "Participant;Trial;Input;Winner;Loser1;Loser2;Response;RT\n"
    text += "a;10;bag;bak;bag;ba;baɡ;0,5\nb;1;;pa;na;NA;na\na;9;;ti;di;;NA\n"
    first, second = read_sessions(written(tmp_path, text, "responses.csv"))
    assert [trial[:3] for trial in first.trials] == [
        (9, ("ti", "di"), -1),
        (10, ("bag → bak", "bag → bag", "bag → ba"), 1),
    ]
    assert second.trials[0][1:3] == (("pa", "na"), 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("participant,block,winner,loser\ns,1,pa,ba\ns,Test,ta,da", "row 3, column 'block'"),
        ("participant,winner,loser,phase\ns,pa,ba,training\ns,ta,da,2AFC", "give feedback?"),
        ("who,winner,loser\ns,pa,ba", "no column is called 'participant'"),
        ("participant,winner,looser\ns,pa,ba", "Did you mean 'loser'?"),
        (HEADER, "there are no trials"),
        (HEADER + ",pa,ba,1,1", "row 2, column 'participant'"),
        (HEADER + "s,pa,pa,1,1", "row 2: the same word is shown twice"),
        (HEADER + "s,pa,b@,1,1", "row 2: Cannot read the word 'b@'"),
        (HEADER + "s,pa,ba,2,1", "row 2, column 'correct': write yes or no"),
        (HEADER + "s,pa,ba,1,", "row 2, column 'feedback': write yes or no"),
        (HEADER + "s,pa,ba,1,0", "'s' has no trial to learn from"),
        (HEADER + "s,pa,none,1,1", "row 2, column 'loser': Cannot read the word 'none'"),
        (HEADER + "s,pa,,1,1", "row 2: there is no loser"),
        ("participant,winner,loser,response\ns,pa,ba,left", "'left' is none of the words shown"),
        ("participant,winner,loser,response,correct\ns,pa,ba,ba,1", "disagrees with the response"),
        ("participant,winner,loser,loser2,correct\ns,pa,ba,ma,0", "which loser was chosen?"),
        ("participant,trial,winner,loser\ns,1,pa,ba\ns,1,ti,di", "row 3, column 'trial'"),
    ],
)
def test_a_bad_table_gets_one_message_with_the_place(tmp_path, text, message):
    with pytest.raises(InputError, match=re.escape(message)) as refusal:
        replayed(tmp_path, text, out=tmp_path / "out")
    assert "responses.csv" in str(refusal.value) and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"settings": {"runs": 1}}, "at least 2 runs"),
        ({"lapse": float("nan")}, "A lapse rate is from 0 to 1"),
        ({"settings": {**MAXENT, "maxent.batch": True}}, "takes no trials in order"),
        ({"settings": MAXENT, "vary": {"learner": ["breeder"]}}, "both set and varied"),
    ],
)
def test_bad_options_are_refused(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        replayed(tmp_path, HEADER + session([1]), **options)


@pytest.mark.parametrize("blank", ["", "NA", "n/a", "-", "None"])
def test_a_placeholder_is_a_blank(blank):
    row = dict.fromkeys(["input", "loser2", "response", "correct"], blank)
    (session,) = read_sessions([row | {"participant": "s", "winner": "pa", "loser": "na"}])
    assert session.trials[0][1:3] == (("pa", "na"), -1)


def test_correct_fills_the_blanks_among_the_responses(tmp_path):
    path = tmp_path / "responses.csv"
    path.write_text("Subject,winner,loser,response,correct\ns,pa,ba,,0\ns,ta,da,,1\ns,ka,ga,ga,")
    (session,) = read_sessions(path)
    assert [trial.response for trial in session.trials] == [1, 0, 1]


@pytest.mark.parametrize(
    ("people", "gap", "error", "verdict"),
    [
        (6, 3.9, 6.9, "do not show that a is better than b"),
        (3, 20.0, 6.9, "do not show that a is better than b"),  # t = 2.9 on 2 degrees of freedom
        (30, 20.0, 6.9, "a is better than each other one"),
        (1, 20.0, np.nan, "One participant cannot show"),
    ],
)
def test_a_settled_simulation_is_no_verdict_on_people(people, gap, error, verdict):
    same = {"responses": 90, "lapse": 0.1, "chance": -62.0, "monte_carlo_error": 0.1, "runs": 200}
    own = {"condition": ["a", "b"], "rank": [1, 2], "log_likelihood": [-30, -30 - gap]}
    ranking = pd.DataFrame(own | same | {"difference": [0, -gap], "standard_error": [0, error]})
    text = replay_document("r", ranking, people, True).text()
    assert "The simulation has settled" in text and verdict in text


def test_a_frame_is_replayed_and_the_result_goes_to_inspect(monkeypatch):
    monkeypatch.undo()  # so that one figure is rendered
    frame = pd.DataFrame({"participant": "s", "winner": ["pad", "tib"], "loser": ["bat", "dip"]})
    settings = {"learner": "maxent", "maxent.size": 3}
    replay = breeder.replay_participants(frame.assign(correct=1, feedback=1), settings=settings)
    assert replay.predictions.p_winner[0] == 0.5
    assert str(replay) == str(breeder.inspect(replay)) and "2 responses" in str(replay)
    assert (replay.results.folder / "predictions.png").read_bytes().startswith(b"\x89PNG")
