import os

# Tests run side by side, and BLAS threads would only fight over the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from hypothesis import settings

settings.register_profile("patchreid", derandomize=True, deadline=None, database=None)
settings.load_profile("patchreid")
