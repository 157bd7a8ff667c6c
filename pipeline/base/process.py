"""Settings for a process that is all ours: the command's, and its children's."""

import gc
import os

# Imports and batches of runs make many objects and little garbage. With Python's default of 700,
# much of the time would go into looking for some.
_OBJECTS_PER_COLLECTION = 50_000


def tune() -> None:
    # No linear algebra happens here, and idle BLAS threads would only delay the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
