"""Workers behave alike whether they are forked or started afresh."""

import os
import subprocess
import sys

import pytest

PROGRAM = """
import os, sys, threading
from breeder.runs.workers import workers
from phonology.errors import InputError

class Awkward(Exception):
    def __init__(self, two, arguments):
        super().__init__(two + arguments)

def work(number):
    if number == -1:
        raise InputError("bad input")
    if number == -2:
        raise Awkward("awk", "ward")
    if number == -3:
        os._exit(0)
    return number * number, "marked" in sys.modules

def outcome(*numbers):
    try:
        with workers(2) as starmap:
            return sorted(starmap(work, zip(numbers)))
    except Exception as error:
        return f"{type(error).__name__}: {str(error).splitlines()[-1][:25]}"

sys.modules["marked"] = sys
if sys.argv[1] == "threaded":
    threading.Thread(target=threading.Event().wait, daemon=True).start()
for numbers in [(3, 1, 2), (), (1, -1, 2), (1, -3, 2), (-2, 1)]:
    print(outcome(*numbers))
"""


@pytest.mark.parametrize("kind", ["alone", "threaded"])
def test_results_errors_and_deaths(kind):
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, kind],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        check=True,
    )
    squares, nothing, error, death, awkward = done.stdout.splitlines()
    is_forked = kind == "alone" and sys.platform == "linux"
    assert squares == str([(square, is_forked) for square in (1, 4, 9)])
    assert (nothing, error) == ("[]", "InputError: bad input")
    assert death.startswith("InputError: A worker died")
    assert awkward == death  # it cannot be unpickled
