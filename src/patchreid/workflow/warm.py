"""Imported once by the process that workers are forked from, so that no job pays for start-up."""

import gc
import sys

import scipy.optimize  # noqa: F401  The science leaves SciPy's parts to load on first use.
from numba.core.registry import cpu_target

import patchreid.kernels.lane_operations
import patchreid.methods.registry  # noqa: F401
from patchreid.sources import imported_by
from patchreid.workflow.worker import versions

cpu_target.target_context.refresh()
versions()
# Reads the sources as they were imported, for each job to check its key against.
imported_by(*(name for name in list(sys.modules) if name.startswith("patchreid.")))
# The collector would touch, and so copy, every page that workers share.
gc.freeze()
