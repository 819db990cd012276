"""The command and the wizard: thin layers over the solomic package."""

import os

# Solomic keeps BLAS to one thread anyway; said before numpy loads, it saves starting the others.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
