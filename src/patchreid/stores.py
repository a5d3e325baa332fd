"""Zarr stores in which a missing or altered chunk is an error, never a block of zeros."""

import warnings
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from zarr.codecs import Crc32cCodec, ZstdCodec
from zarr.storage import LocalStore

from patchreid.arrays import Array, Arrays
from patchreid.errors import PatchreidError
from patchreid.parallel import for_blocks

# Arrays that grow by rows are written in batches of this many, which whole chunks always divide.
BATCH = 64
_CHUNK_BYTES = 4 << 20
# Decompressing costs more than a smaller array's room on disk is worth.
_COMPRESSED_FROM_BYTES = 256 << 20
_REBUILD = "Delete it and run again to rebuild it."


class StoreWriter:
    """Use as a context manager; the store is complete when the block ends."""

    def __init__(self, path: Path, attributes: Mapping[str, Any]) -> None:
        self._group = zarr.create_group(LocalStore(path), attributes=dict(attributes))
        self._growing: dict[str, Any] = {}

    def __enter__(self) -> "StoreWriter":
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if error_type is None:
            # One metadata file opens faster, and hides Snakemake's timestamp file from Zarr's listing.
            with warnings.catch_warnings(action="ignore"):
                zarr.consolidate_metadata(self._group.store)

    def put(self, arrays: Mapping[str, Array], prefix: str = "") -> None:
        for name, values in arrays.items():
            rows = max(1, _CHUNK_BYTES // max(values[:1].nbytes, 1))
            self._create(prefix + name, len(values), values, rows, compress=False)[:] = values

    def put_rows(
        self, arrays: Arrays, rows: slice, total: int, prefix: str, compressed: Container[str]
    ) -> None:
        """Write one batch of arrays that will have `total` rows."""
        for name, values in arrays.items():
            if prefix + name not in self._growing:
                fitting = max(1, _CHUNK_BYTES // values[0].nbytes)
                chunk = min(BATCH, 1 << (fitting.bit_length() - 1))
                compress = name in compressed and total * values[0].nbytes >= _COMPRESSED_FROM_BYTES
                self._growing[prefix + name] = self._create(prefix + name, total, values, chunk, compress)
            self._growing[prefix + name][rows] = values

    def _create(self, name: str, total: int, like: Array, chunk: int, compress: bool) -> Any:
        zstd = [ZstdCodec(level=1)] if compress else []
        return self._group.create_array(
            name,
            shape=(total, *like.shape[1:]),
            chunks=(max(1, min(chunk, total)), *like.shape[1:]),
            dtype=like.dtype,
            compressors=[*zstd, Crc32cCodec()],
            config={"write_empty_chunks": True},
        )


class Store:
    def __init__(self, path: Path, advice: str = _REBUILD) -> None:
        self.path, self._advice = path, advice
        with self._reading():
            self._group = zarr.open_group(_StrictStore(path, read_only=True), mode="r", use_consolidated=True)
            members = self._group.members(max_depth=None)
            self._arrays = {name: member for name, member in members if isinstance(member, zarr.Array)}
        self.attributes: dict[str, Any] = dict(self._group.attrs)

    def __contains__(self, name: str) -> bool:
        return name in self._arrays

    def read(self, name: str) -> Array:
        with self._reading():
            return np.asarray(self._arrays[name][...])

    def read_group(self, prefix: str = "") -> Arrays:
        """The arrays directly under `prefix`, which is empty or ends in a slash."""
        names = [name.removeprefix(prefix) for name in self._arrays if name.startswith(prefix)]
        return {name: self.read(prefix + name) for name in names if "/" not in name}

    def read_rows(self, name: str, rows: Array, columns: Array | None = None) -> Array:
        """`array[rows]` or `array[rows][:, columns]`, holding one chunk per thread."""
        with self._reading():
            array = self._arrays[name]
            inner = array.shape[1:] if columns is None else (len(columns), *array.shape[2:])
            out = np.empty((len(rows), *inner), array.dtype)
            chunks, within = np.divmod(rows, array.chunks[0])

            def copy(number: int) -> None:
                chunk = np.asarray(array.blocks[number])
                for place in np.flatnonzero(chunks == number):
                    out[place] = chunk[within[place]] if columns is None else chunk[within[place], columns]

            for_blocks(copy, np.unique(chunks).tolist())
            return out

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, KeyError, TypeError, RuntimeError) as error:
            cause = " ".join(str(error).split())[:120]
            raise PatchreidError(f"{self.path} is damaged ({cause}). {self._advice}") from None


class _StrictStore(LocalStore):
    """Zarr fills in a missing chunk; we write every chunk, so a missing one has been lost."""

    async def get(self, key: str, *arguments: Any, **options: Any) -> Any:
        return _present(key, await super().get(key, *arguments, **options))

    def get_sync(self, key: str, **options: Any) -> Any:
        # Newer releases of Zarr read through this too.
        return _present(key, getattr(super(), "get_sync")(key, **options))  # noqa: B009


def _present(key: str, content: Any) -> Any:
    if content is None and "/c/" in key:
        raise ValueError(f"chunk {key} is missing")
    return content
