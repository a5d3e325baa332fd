"""Patch-wise mapping: the best link per patch, or the best one-to-one set of links (Eq. 3 and 4).

Both take `scores` [link, pair] and count link l as scores[l] + offsets[l]; an offset of −∞ forbids it.
Probe patch i owns links starts[i]:starts[i + 1], and may stay unmatched for a fixed `floor`. Both write
each pair's total to `totals`. The local total is an upper bound on the one-to-one total.
"""

import numpy as np

from patchreid.arrays import Array
from patchreid.kernels import kernel

UNMATCHED = -1
_BIDS_PER_COLLISION = 6


@kernel
def match_locally(
    scores: Array, offsets: Array, starts: Array, floor: np.float32, totals: Array, chosen: Array
) -> None:
    """Give each probe patch its best link, written to `chosen` [probe patch, pair]."""
    pairs = scores.shape[1]
    best = np.empty(pairs, np.float32)
    for pair in range(pairs):
        totals[pair] = 0
    for patch in range(len(starts) - 1):
        for pair in range(pairs):
            best[pair] = floor
            chosen[patch, pair] = UNMATCHED
        for link in range(np.uint64(starts[patch]), np.uint64(starts[patch + 1])):
            offset = offsets[link]
            if offset == -np.inf:
                continue
            for pair in range(pairs):
                value = np.float32(scores[link, pair]) + offset
                better = value > best[pair]
                chosen[patch, pair] = np.int32(link) if better else chosen[patch, pair]
                best[pair] = value if better else best[pair]
        for pair in range(pairs):
            totals[pair] += best[pair]


@kernel
def resolve_collisions(
    scores: Array,
    offsets: Array,
    starts: Array,
    floor: np.float32,
    targets: Array,
    pairs: Array,
    totals: Array,
    chosen: Array,
) -> None:
    """Turn the output of `match_locally` into the exact one-to-one optimum, for the listed `pairs`.

    Link l leads to gallery patch targets[l]. The local choice is optimal for the probe patches that
    do not collide. The others bid for gallery patches, and the few that bidding leaves over get a
    shortest augmenting path (Jonker and Volgenant 1987).
    """
    patches, columns = len(starts) - 1, targets.max() + 1
    owner = np.empty(columns, np.int64)
    price = np.empty(columns, np.float32)
    distance = np.full(columns, np.inf, np.float32)
    reached_by = np.empty(columns, np.int64)
    reached_from = np.empty(columns, np.int64)
    frontier = np.empty(columns, np.int64)
    settled_at = np.empty(columns, np.float32)
    profit = np.empty(patches, np.float32)
    waiting = np.empty(patches, np.int64)
    for pair in pairs:
        for column in range(columns):
            owner[column] = UNMATCHED
            price[column] = 0
        collisions = 0
        for patch in range(patches):
            link = chosen[patch, pair]
            if link == UNMATCHED:
                continue
            profit[patch] = scores[link, pair] + offsets[link]
            if owner[targets[link]] == UNMATCHED:
                owner[targets[link]] = patch
            else:
                waiting[collisions] = patch
                collisions += 1

        # A patch takes its best link at the price that makes it no better than its second best.
        # Ties could pass a gallery patch back and forth for ever, so the bids are limited.
        for _ in range(_BIDS_PER_COLLISION * collisions):
            if collisions == 0:
                break
            collisions -= 1
            patch = waiting[collisions]
            first, second, choice = floor, floor, np.int64(UNMATCHED)
            for link in range(np.uint64(starts[patch]), np.uint64(starts[patch + 1])):
                value = scores[link, np.uint64(pair)] + offsets[link] - price[np.uint64(targets[link])]
                lower = value if value < first else first
                second = lower if lower > second else second
                choice = np.int64(link) if value > first else choice
                first = value if value > first else first
            chosen[patch, pair], profit[patch] = choice, second
            if choice != UNMATCHED:
                column = targets[choice]
                price[column] += first - second
                if owner[column] != UNMATCHED:
                    waiting[collisions] = owner[column]
                    collisions += 1
                owner[column] = patch

        for collision in range(collisions):
            # Dijkstra over taken gallery patches. A path ends at a free one, or by giving a patch up.
            root = patch = waiting[collision]
            so_far, shortest = np.float32(0), np.float32(np.inf)
            last_patch, last_link = root, np.int64(UNMATCHED)
            settled = seen = 0
            while True:
                base = so_far + profit[patch]
                if base - floor < shortest:
                    shortest, last_patch, last_link = base - floor, patch, np.int64(UNMATCHED)
                for link in range(np.uint64(starts[patch]), np.uint64(starts[patch + 1])):
                    length = base - (scores[link, np.uint64(pair)] + offsets[link])
                    if length >= shortest:
                        continue
                    column = targets[link]
                    length += price[column]
                    if owner[column] == UNMATCHED:
                        shortest, last_patch, last_link = length, patch, np.int64(link)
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
                patch = owner[column]

            profit[root] -= shortest
            for place in range(settled):
                price[frontier[place]] += shortest - settled_at[place]
                profit[owner[frontier[place]]] -= shortest - settled_at[place]
            for place in range(seen):
                distance[frontier[place]] = np.inf
            while True:
                freed = chosen[last_patch, pair]
                chosen[last_patch, pair] = last_link
                if last_link != UNMATCHED:
                    owner[targets[last_link]] = last_patch
                if last_patch == root:
                    break
                last_patch, last_link = reached_from[targets[freed]], reached_by[targets[freed]]

        totals[pair] = 0
        for patch in range(patches):
            link = chosen[patch, pair]
            totals[pair] += floor if link == UNMATCHED else scores[link, pair] + offsets[link]
