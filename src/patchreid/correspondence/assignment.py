"""Patch-wise mapping: the best link per patch, or the best one-to-one set of links (Eq. 3 and 4).

Both take `scores` [batch, link, pair], with whole vectors of pairs, and count link l as
scores[l] + offsets[l]; an offset of −∞ forbids it. Probe patch i owns links starts[i]:starts[i + 1], and may
stay unmatched for a fixed `floor`. Both return totals [batch, pair] and the chosen links
[batch, probe patch, pair]. The local total is an upper bound on the one-to-one total.
"""

import functools

import numpy as np

from patchreid.arrays import Array
from patchreid.kernels import kernel, lanes

UNMATCHED = -1
# Ties could pass a gallery patch back and forth for ever, so bidding is limited.
_SWEEPS = 12
_BITS = 1 << np.arange(lanes.LANES)


def match_locally(scores: Array, offsets: Array, starts: Array, floor: np.float32) -> tuple[Array, Array]:
    """Each probe patch takes its best link."""
    chosen = np.empty((len(scores), len(starts) - 1, scores.shape[2]), np.int32)
    gains = np.empty(chosen.shape, np.float32)
    _take_best(scores, offsets, starts, floor, chosen, gains)
    return gains.sum(axis=1, dtype=np.float64), chosen


@kernel
def _take_best(
    scores: Array, offsets: Array, starts: Array, floor: np.float32, chosen: Array, gains: Array
) -> None:
    for batch in range(len(scores)):
        for patch in range(len(starts) - 1):
            for first in range(0, scores.shape[2], lanes.LANES):
                best, choice = lanes.floats(floor), lanes.integers(UNMATCHED)
                for link in range(np.uint64(starts[patch]), np.uint64(starts[patch + 1])):
                    if offsets[link] > -np.inf:
                        value = lanes.floats(lanes.load(scores, (batch, link, first))) + offsets[link]
                        choice, best = lanes.where(value > best, link, choice), max(value, best)
                lanes.store(chosen, (batch, patch, first), choice)
                lanes.store(gains, (batch, patch, first), best)


def match_one_to_one(
    scores: Array, offsets: Array, starts: Array, floor: np.float32, targets: Array, wanted: Array
) -> tuple[Array, Array]:
    """The exact optimum of the `wanted` ones [batch, pair] among one vector of pairs; the rest are undefined.

    Link l leads to gallery patch targets[l]. Probe patches bid for gallery patches, in all pairs at once.
    The few that bidding leaves over get a shortest augmenting path (Jonker and Volgenant 1987).
    """
    batches, patches, columns = len(scores), len(starts) - 1, targets.max() + 1
    price = lanes.empty((batches, columns, lanes.LANES), np.float32)
    profit = np.empty((batches, patches, lanes.LANES), np.float32)
    chosen = np.empty(profit.shape, np.int32)
    # A bit per pair. The extra patch owns the free gallery patches, so that outbidding needs no branch.
    waiting = np.repeat(wanted @ _BITS, patches + 1).reshape(batches, -1)
    owner = np.full(price.shape, patches, np.int32)
    price[:], chosen[:] = 0, UNMATCHED
    state = scores, offsets, starts, floor, targets, price, owner, profit, chosen
    _bid(*state, waiting, _turns(patches), np.empty(lanes.LANES, np.float32))
    if waiting[:, :-1].any():
        left_over = np.ascontiguousarray(np.argwhere(waiting[:, :-1, None] & _BITS))
        _augment(
            *state, left_over, np.full((2, columns), np.inf, np.float32), np.empty((3, columns), np.int64)
        )
    totals = np.zeros(wanted.shape)
    _add_up(scores, offsets, floor, chosen, totals)
    return totals, chosen


@functools.cache
def _turns(patches: int) -> Array:
    """Sweeps go down and up, so that an outbid patch soon has its turn on whichever side it lies."""
    return np.concatenate([np.arange(patches, dtype=np.uint32)[:: (-1) ** sweep] for sweep in range(_SWEEPS)])


@kernel
def _bid(
    scores: Array,
    offsets: Array,
    starts: Array,
    floor: np.float32,
    targets: Array,
    price: Array,
    owner: Array,
    profit: Array,
    chosen: Array,
    waiting: Array,
    turns: Array,
    bids: Array,
) -> None:
    """A waiting patch takes its best link, at the price that makes it no better than its second best."""
    for batch in range(len(scores)):
        for patch in turns:
            bidders, waiting[batch, patch] = waiting[batch, patch], 0
            if not bidders:
                continue
            first = second = lanes.floats(floor)
            choice = lanes.integers(UNMATCHED)
            for link in range(np.uint64(starts[patch]), np.uint64(starts[patch + 1])):
                value = (
                    lanes.load(scores, (batch, link))
                    + offsets[link]
                    - lanes.load(price, (batch, targets[link]))
                )
                choice = lanes.where(value > first, link, choice)
                first, second = max(value, first), max(min(value, first), second)
            bidding = lanes.mask(bidders)
            lanes.store(
                chosen, (batch, patch), lanes.where(bidding, choice, lanes.load(chosen, (batch, patch)))
            )
            lanes.store(
                profit, (batch, patch), lanes.where(bidding, second, lanes.load(profit, (batch, patch)))
            )
            lanes.store(bids, (0,), first - second)
            bidders &= lanes.bits(choice > UNMATCHED)
            while bidders:
                pair = np.uint64(lanes.lowest_bit(bidders))
                column = np.uint64(targets[np.uint32(chosen[batch, patch, pair])])
                price[batch, column, pair] += bids[pair]
                waiting[batch, np.uint32(owner[batch, column, pair])] |= bidders & -bidders
                owner[batch, column, pair] = patch
                bidders &= bidders - 1


@kernel
def _augment(
    scores: Array,
    offsets: Array,
    starts: Array,
    floor: np.float32,
    targets: Array,
    price: Array,
    owner: Array,
    profit: Array,
    chosen: Array,
    left_over: Array,
    lengths: Array,
    trail: Array,
) -> None:
    """Dijkstra over taken gallery patches. A path ends at a free one, or by giving a probe patch up."""
    distance, settled_at = lengths[0], lengths[1]
    frontier, reached_by, reached_from = trail[0], trail[1], trail[2]
    for number in range(len(left_over)):
        batch, root, pair = left_over[number, 0], left_over[number, 1], left_over[number, 2]
        so_far, shortest = np.float32(0), np.float32(np.inf)
        patch, last_patch, last_link = root, root, UNMATCHED
        settled = seen = 0
        while True:
            base = so_far + profit[batch, patch, pair]
            if base - floor < shortest:
                shortest, last_patch, last_link = base - floor, patch, UNMATCHED
            for link in range(starts[patch], starts[patch + 1]):
                column = targets[link]
                length = base - (scores[batch, link, pair] + offsets[link]) + price[batch, column, pair]
                if length >= shortest:
                    continue
                if owner[batch, column, pair] == len(starts) - 1:
                    shortest, last_patch, last_link = length, patch, link
                elif length < distance[column]:
                    if distance[column] == np.inf:
                        frontier[seen] = column
                        seen += 1
                    distance[column], reached_by[column], reached_from[column] = length, link, patch
            nearest, so_far = -1, shortest
            for place in range(settled, seen):
                if distance[frontier[place]] < so_far:
                    nearest, so_far = place, distance[frontier[place]]
            if nearest < 0:
                break
            column = frontier[nearest]
            frontier[nearest], frontier[settled] = frontier[settled], column
            settled_at[settled], distance[column] = so_far, -np.inf
            settled += 1
            patch = owner[batch, column, pair]

        profit[batch, root, pair] -= shortest
        for place in range(seen):
            column = frontier[place]
            distance[column] = np.inf
            if place < settled:
                price[batch, column, pair] += shortest - settled_at[place]
                profit[batch, owner[batch, column, pair], pair] -= shortest - settled_at[place]
        while True:
            freed = chosen[batch, last_patch, pair]
            chosen[batch, last_patch, pair] = last_link
            if last_link != UNMATCHED:
                owner[batch, targets[last_link], pair] = last_patch
            if last_patch == root:
                break
            last_patch, last_link = reached_from[targets[freed]], reached_by[targets[freed]]


@kernel
def _add_up(scores: Array, offsets: Array, floor: np.float32, chosen: Array, totals: Array) -> None:
    for batch in range(len(scores)):
        for patch in range(chosen.shape[1]):
            for pair in range(lanes.LANES):
                link = np.uint32(chosen[batch, patch, pair])
                matched = chosen[batch, patch, pair] != UNMATCHED
                totals[batch, pair] += scores[batch, link, pair] + offsets[link] if matched else floor
