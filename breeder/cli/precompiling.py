"""Compiling on a spare core, while a command is compiling for itself.

The kernel that breeds takes as long as all the others of a run, and is needed last. A second
process puts it in the cache meanwhile. The command ends that process on the way out.
"""

import atexit
import logging
import os
import subprocess
import sys

from breeder.process import start_worker

# In a batch job, a core that can be seen may be another's. Slurm, PBS, LSF, Grid Engine, HTCondor:
_BATCH_JOBS = ("SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "NSLOTS", "_CONDOR_SCRATCH_DIR")


def precompile_when_needed() -> None:
    """Start the second process if, and when, this one says that it is compiling."""
    logging.getLogger("phonology.jit").addFilter(_start)


def _start(_: logging.LogRecord) -> bool:
    import joblib

    from phonology.kernel_cache import is_writable

    may_breed = "breeder.evolution.breeding" in sys.modules
    is_batch = any(name in os.environ for name in _BATCH_JOBS)
    if may_breed and joblib.cpu_count() > 1 and not is_batch and is_writable():
        # -P keeps the modules of the working folder from standing in for ours.
        command, silent = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
        process = subprocess.Popen(
            [*command, str(os.getpid())], stdin=silent, stdout=silent, stderr=silent
        )
        atexit.register(_end, process)
    return True


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()


def breed_nobody() -> None:
    """Call the kernel with arguments of the usual types, made without any other kernel."""
    import numpy as np

    from breeder.evolution.breeding import breed, empty_births
    from breeder.evolution.pool import Contrast, Pool
    from breeder.evolution.rng import new_rng
    from breeder.evolution.rules import RULES
    from phonology.matching.corpus import empty_corpus

    corpus, rules, nobody = empty_corpus(), np.zeros(1, RULES), np.empty(0, np.int64)
    pool = Pool(corpus, Contrast(0, 0, 0), rules)
    births = empty_births(nobody, nobody)
    breed(births, pool.genotypes.store, pool.scores, corpus, rules, 0, 0, new_rng(0))


if __name__ == "__main__":
    start_worker(parent=int(sys.argv[1]))
    breed_nobody()
