"""Compiling on a spare core, while a command is compiling for itself.

A second process does a little of each kind of work, and so fills the cache of kernels. The command
ends it on the way out.
"""

import atexit
import logging
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import breeder
import phonology
from breeder.process import start_worker

# In a batch job, a core that can be seen may be another's. Slurm, PBS, LSF, Grid Engine, HTCondor:
_BATCH_JOBS = ("SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "NSLOTS", "_CONDOR_SCRATCH_DIR")
_LOWEST_PRIORITY = 19


def precompile_when_needed() -> None:
    """Start the second process if, and when, this one says that it is compiling."""
    logging.getLogger("phonology.jit").addFilter(_start)


def _start(_: logging.LogRecord) -> bool:
    import joblib

    from phonology.kernel_cache import cache_folder, is_writable

    is_batch = any(name in os.environ for name in _BATCH_JOBS)
    if joblib.cpu_count() > 1 and not is_batch and is_writable():
        scratch = tempfile.mkdtemp(prefix="breeder-")
        process = subprocess.Popen(
            [sys.executable, "-m", __name__, str(os.getpid())],
            cwd=scratch,
            env=os.environ | {"NUMBA_CACHE_DIR": str(cache_folder().absolute())},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        atexit.register(_end, process, scratch)
    return True


def _end(process: subprocess.Popen[bytes], scratch: str) -> None:
    process.kill()
    process.wait()
    shutil.rmtree(scratch, ignore_errors=True)


def rehearse_breeding() -> None:
    """Half of what a run compiles, which the command comes to last."""
    import numpy as np

    from breeder.evolution.packed import PackedToolbox, Population
    from breeder.evolution.rng import new_rng

    breeder.mutate(phonology.parse("*σ"))
    toolbox = breeder.toolbox("voicing")
    operators = PackedToolbox(toolbox, toolbox.evaluator.new_pool(0), new_rng(0))
    operators.vary(Population(np.empty(0, np.int64)), retries=0)


def rehearse_all(scratch: Path) -> None:
    """Whatever only some commands compile, the slowest first."""
    words, brief = ["pata", "taka", "kapi", "piti", "mata", "nak"], {"runs": 1, "offspring": 100}
    breeder.learn(words, scratch / "lexicon", brief | {"generations": 3})
    breeder.solve("lumi", scratch / "problem", brief | {"rounds": 1, "restarts": 0})
    for settings in ({"selection": "lexicase"}, {"learner": "maxent"}):
        out = scratch / "experiment"
        breeder.run("voicing", out, settings | {"runs": 1, "trials": 8}, overwrite=True)
    breeder.toolbox("voicing", preset="explore").strategy.start(seed=0).step(8)
    tree = phonology.parse("*[+voice]]σ")
    breeder.mate(tree, tree)


def _make_way() -> None:
    """From here on, use only idle time, and so keep nobody waiting for a kernel."""
    from phonology.kernel_cache import KernelCache

    KernelCache.takes_turns = False
    if os.name == "posix":
        os.nice(_LOWEST_PRIORITY)


if __name__ == "__main__":
    start_worker(parent=int(sys.argv[1]))
    rehearse_breeding()
    _make_way()
    rehearse_all(Path.cwd())
