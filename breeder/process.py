"""Setting up a process that is ours alone: a command, or one of its workers."""

import atexit
import contextlib
import gc
import logging
import os
import signal
import threading
import time
from collections.abc import Iterator

ORPHAN_SECONDS = 0.5
SAFE = "The finished runs are safe, and --resume finishes the rest."


def tune_process() -> None:
    # Our parallelism is by process, and idle BLAS threads only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing numba and matplotlib makes some 350,000 lasting objects, which the collector would
    # go over again and again, and once more on the way out.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)


@contextlib.contextmanager
def deaf_to_ctrl_c() -> Iterator[None]:
    """Workers that start meanwhile inherit this, so that the parent alone answers Ctrl-C."""
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
            stack.callback(signal.signal, signal.SIGINT, usual)
        yield


def start_worker(parent: int) -> None:
    """The parent alone speaks of compiling, and no worker outlives it."""
    tune_process()
    gc.freeze()  # loky collects after calls, and need not go over what was inherited
    logging.getLogger("phonology.jit").disabled = True

    def end_when_orphaned() -> None:
        while os.getppid() == parent:
            time.sleep(ORPHAN_SECONDS)
        os._exit(1)

    if os.name == "posix":  # elsewhere a launcher may stand between parent and worker
        threading.Thread(target=end_when_orphaned, daemon=True).start()
