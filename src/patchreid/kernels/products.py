"""Exact matrix products of int16, which BLAS does not offer."""

import numpy as np

from patchreid.arrays import Array
from patchreid.kernels import kernel, lanes


class IntegerColumns:
    """The right-hand side of many products. The caller keeps every dot product within int32."""

    def __init__(self, vectors: Array) -> None:
        self._count, self._columns = len(vectors), lanes.across(lanes.paired(vectors))

    def dot(self, rows: Array) -> Array:
        """`rows @ vectors.T`, rounded once to float32."""
        padded = lanes.padded(lanes.paired(rows), lanes.ROWS, 0)
        assert padded.shape[1] == self._columns.shape[1]
        products = np.empty((len(padded), len(self._columns) * lanes.LANES), np.float32)
        _multiply(padded, self._columns, products)
        return products[: len(rows), : self._count]


@kernel
def _multiply(rows: Array, columns: Array, products: Array) -> None:
    for block in range(len(columns)):
        for first in range(0, len(rows), lanes.ROWS):
            dots = lanes.tile(rows, (first,), columns, (block,))
            for k in range(lanes.ROWS):
                lanes.store(products, (first + k, block * lanes.LANES), dots[k])
