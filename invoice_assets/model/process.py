"""Settings for a process that is all ours. A program that only imports the package keeps its own."""

import atexit
import gc
import os

# At Python's 700, searching the libraries' objects for garbage is a tenth of a run.
OBJECTS_BETWEEN_COLLECTIONS = 100_000


def tune_process() -> None:
    """Cycles then wait long to be freed, with any image or table that they hold. A lasting process must collect."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # or the process would search them all once more as it ends
    # Our matrices are small, and OpenBLAS's idle threads would spin on the other cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
