import os

# As in the workers, and before NumPy is imported. On a busy machine, threads make small products many times slower.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
