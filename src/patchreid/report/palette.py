"""One colour per method, in every figure and page."""

import zlib

# Okabe and Ito's palette, and more from Paul Tol's. Markers tell the methods apart in grey too.
_KNOWN = {
    "No-structure": ("#7F7F7F", "v"),
    "Simple-average": ("#E69F00", "^"),
    "No-global": ("#56B4E9", "s"),
    "Proposed": ("#0072B2", "o"),
    "PatMatch": ("#CC79A7", "<"),
    "SalMatch": ("#009E73", "D"),
    "GOG-XQDA": ("#999933", ">"),
    "Fusion": ("#D55E00", "P"),
    "Fusion-closed-set": ("#882255", "X"),
    "Fusion-deep": ("#000000", "h"),
    "Adjacency search": ("#332288", "."),
}
_SPARE = (("#661100", "p"), ("#117733", "d"), ("#AA4499", "*"), ("#44AA99", "8"))

WRONG, INK = "#D55E00", "#222222"


def colour_of(method: str) -> str:
    return _look(method)[0]


def marker_of(method: str) -> str:
    return _look(method)[1]


def _look(method: str) -> tuple[str, str]:
    return _KNOWN.get(method) or _SPARE[zlib.crc32(method.encode()) % len(_SPARE)]
