"""Putting scores on one scale, and re-ranking them over all probes."""

import numpy as np

from patchreid.arrays import Array

# A spread this small is rounding, which must not be blown up into a ranking.
_FLAT = 1e-3


def standardised(scores: Array) -> Array:
    """Give each probe's row of [probe, gallery] mean 0 and deviation 1. A flat row becomes zeros."""
    centred = scores - scores.mean(axis=1, keepdims=True)
    deviation = centred.std(axis=1, keepdims=True)
    return np.divide(centred, deviation, out=np.zeros_like(centred), where=~(deviation <= _FLAT))


def sinkhorn(scores: Array, sharpness: float, rounds: int) -> Array:
    """The log of exp(sharpness × standardised score), scaled so that rows and columns add up to 1."""
    logits = sharpness * standardised(scores)
    logits -= logits.max(axis=1, keepdims=True)
    logits -= logits.max(axis=0)
    affinity, columns = np.exp(logits), np.ones(scores.shape[1])
    for _ in range(rounds):
        rows = 1 / (affinity @ columns)
        columns = 1 / (rows @ affinity)
    return logits + np.log(rows)[:, None] + np.log(columns)
