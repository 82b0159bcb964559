"""Running `breeder` as a process of its own, and comparing the folders that it leaves."""

import shlex
import signal
import subprocess
import sys
import time

PATIENCE = 180  # seconds, which allows for compiling on a busy machine


def start(line, **options):
    command = [sys.executable, "-P", "-m", "breeder", *shlex.split(line)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    # A shell's background jobs ignore Ctrl-C and pass that on, whereas a handler is not passed on.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return subprocess.Popen(command, start_new_session=True, **pipes | options)
    finally:
        signal.signal(signal.SIGINT, before)


def ended(process, status=0):
    """What a process wrote to standard error."""
    _, complaints = process.communicate(timeout=PATIENCE)
    assert process.returncode == status, complaints
    assert "Traceback" not in complaints, complaints
    return complaints


def wait_until(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def contents(folder):
    """Everything in a folder, hidden files and empty folders included."""
    return {
        path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }
