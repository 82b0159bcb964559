"""`breeder marks`."""

import pytest
from click.testing import CliRunner

from breeder.cli import main


def run(*arguments):
    return CliRunner().invoke(main, ["marks", *arguments])


def test_a_line_for_each_word_as_it_was_given():
    result = run("*[-son +voice]]σ", "bad.lig", "b a t", "bad.lig")
    assert (result.exit_code, result.stdout) == (0, "bad.lig\t2\nb a t\t0\nbad.lig\t2\n")


@pytest.mark.parametrize("constraint", ["+[+high]", "-[+high]", "-[+high]=1"])
def test_arguments_may_start_with_a_sign(constraint):
    assert run(constraint, "-hi", "+ha").stdout == "-hi\t1\n+ha\t0\n"


def test_features(tmp_path):
    (tmp_path / "chart.csv").write_text(",odd\nSH,+\nA,-\n")
    result = run("*[+odd]", "SH A SH", "--features", str(tmp_path / "chart.csv"))
    assert result.stdout == "SH A SH\t2\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["*[+vioce]", "pa"], "Did you mean 'voice'?"),
        (["*V", "pa", "p%"], "'%'"),
        (["*V", "pa", "--features", "absent.txt"], "absent.txt"),
        (["*V", "pa", "--feature", "chart.txt"], "--features"),
        (["*V"], "WORD"),
    ],
)
def test_bad_input(arguments, message):
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_help():
    result = run("--help")
    assert result.exit_code == 0
    assert "Count the marks" in result.stdout
