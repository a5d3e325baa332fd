"""Every method, in the order of the tables."""

import difflib

from patchreid.errors import PatchreidError
from patchreid.methods.contract import Method, Node, Reranking
from patchreid.methods.fusion.variants import FUSION, FUSION_CLOSED_SET, FUSION_DEEP
from patchreid.methods.gog_xqda import GOG_XQDA
from patchreid.methods.shen.variants import NO_GLOBAL, NO_STRUCTURE, PROPOSED, SIMPLE_AVERAGE
from patchreid.methods.zhao.variants import PATMATCH, SALMATCH

METHODS: tuple[Method | Reranking, ...] = (
    NO_STRUCTURE,
    SIMPLE_AVERAGE,
    NO_GLOBAL,
    PROPOSED,
    PATMATCH,
    SALMATCH,
    GOG_XQDA,
    FUSION,
    FUSION_DEEP,
    FUSION_CLOSED_SET,
)
NODES = {node.name: node for method in METHODS for node in method.lineage()}


def find_node(name: str) -> Node:
    return NODES[name]


def find_method(name: str) -> Method | Reranking:
    """By name, in any letter case."""
    by_name = {method.name.lower(): method for method in METHODS}
    if name.lower() in by_name:
        return by_name[name.lower()]
    close = difflib.get_close_matches(name.lower(), by_name, 1)
    hint = f"Did you mean {by_name[close[0]].name}? " if close else ""
    raise PatchreidError(f"Unknown method {name!r}. {hint}Methods: {', '.join(m.name for m in METHODS)}.")
