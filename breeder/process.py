"""Settings for a process that is ours alone: a command, or one of its workers."""

import atexit
import gc
import os


def tune_process() -> None:
    # Our parallelism is by process, and idle BLAS threads only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing numba makes a great many objects, which the collector would go over again and
    # again, and once more on the way out.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
