"""Algorithm 1 of Shen et al.: learning a correspondence structure from binary mapping structures."""

from dataclasses import dataclass

import numpy as np

from patchreid.arrays import Array
from patchreid.correspondence.held_out import STEPS, HeldOut
from patchreid.correspondence.links import Links
from patchreid.correspondence.structure import Matcher, initial_structure, log_probabilities
from patchreid.parallel import blocks, map_blocks
from patchreid.settings import Boosting, Matching

HISTORY = ("mean_rank", "rank1", "change")


@dataclass(frozen=True)
class Boosted:
    structure: Array  # joint probability per link
    history: Array  # [round, HISTORY]; round 0 is Eq. 6
    kept_round: int


def binary_structures(held_out: HeldOut, links: Links, ranges: tuple[int, int]) -> Array:
    """[probe, probe patch]: the links of each probe's optimal binary mapping structure (Section 4.2).

    Each search range gives the best links to the true match. The range that ranks it highest wins, and the
    smallest wins a tie.
    """
    true_scores = np.ascontiguousarray(held_out.true_scores().T[None])
    # Among equally similar patches, as in a blank image, the nearest wins.
    nearness = -1e-4 * links.distance
    searches = [
        Matcher(links, np.where(links.distance < reach, nearness, -np.inf), -np.inf)
        for reach in range(ranges[0], ranges[1] + 1)
    ]
    candidates = np.stack([search.local(true_scores)[1][0].T for search in searches], axis=1)
    return np.stack([own[held_out.binary_ranks(probe, own).argmin()] for probe, own in enumerate(candidates)])


def simple_average(binary: Array, links: Links) -> Array:
    """The mean of the binary mapping structures."""
    return np.bincount(binary.ravel(), minlength=len(links)) / len(binary)


def cmc_scores(held_out: HeldOut, structures: Array, rank: int) -> Array:
    """R̃ₙ of Eq. 7 and 11 for each row of links. It does not depend on the current structure."""
    structures = np.ascontiguousarray(structures, np.uint32)
    hits = [held_out.binary_ranks(probe, structures) <= rank for probe in range(len(held_out.match))]
    return np.mean(hits, axis=0)


def mean_similarity(true_scores: Array, links: Links, settings: Boosting) -> Array:
    """Φ̄ of Eq. 9 from log Φ [correct pair, link], up to one factor per probe patch."""
    tempered = true_scores.astype(np.float64) / settings.temperature
    log_mean = (
        tempered.mean(axis=0) if settings.mean_similarity == "geometric" else np.logaddexp.reduce(tempered)
    )
    return np.exp(np.maximum(log_mean - links.per_patch(np.maximum, log_mean)[links.probe], -300))


def link_given_patch(binary: Array, similarity: Array, links: Links) -> Array:
    """Eq. 9 as [structure, link]. A structure's own link gets Φ̄/Φ̄ = 1."""
    return links.normalised(similarity / similarity[binary][:, links.probe])


def patch_importance(binary: Array, link_cmc: Array, search_range: int) -> Array:
    """Eq. 10 and 11 as [structure, probe patch]."""
    patches = np.arange(binary.shape[1])
    distance = np.abs(patches[:, None] - patches)
    impact = _shares(np.where(distance < search_range, 1 / (distance + 1), 0))
    return _shares(link_cmc[binary]) @ impact


def updated_probability(conditional: Array, importance: Array, structure_cmc: Array, links: Links) -> Array:
    """Eq. 7 and 8 over the selected structures."""
    return _shares(structure_cmc) @ (conditional * importance[:, links.probe])


def select_structures(ranks: Array, count: int, rng: np.random.Generator) -> Array:
    """Probes drawn in equal numbers from the better-ranked half and from the worse."""
    order = np.lexsort((rng.random(len(ranks)), ranks))
    return np.concatenate([rng.permutation(half)[: count // 2] for half in np.array_split(order, 2)])


def held_out_totals(held_out: HeldOut, structure: Array, links: Links, matching: Matching) -> Array:
    """[probe, place]: image scores under `structure`, without the global constraint, as in training."""
    offsets = (log_probabilities(structure, links, matching) * STEPS).astype(np.float32)
    matcher = Matcher(links, offsets, matching.unmatched_score * STEPS)
    batches = [held_out.scores[own] for own in blocks(len(held_out.scores), 16)]
    return np.concatenate(list(map_blocks(lambda scores: matcher.local(scores)[0], batches))) / STEPS


def boost(
    held_out: HeldOut,
    binary: Array,
    links: Links,
    search_range: int,
    settings: Boosting,
    matching: Matching,
    rng: np.random.Generator,
) -> Boosted:
    structure_cmc = cmc_scores(held_out, binary, settings.cmc_rank)
    link_cmc = cmc_scores(held_out, np.arange(len(links))[:, None], settings.cmc_rank)
    similarity = mean_similarity(held_out.true_scores(), links, settings)
    importance = patch_importance(binary, link_cmc, search_range)

    structure = initial_structure(links) / links.probe_grid.size
    best, best_round, change = structure, 0, np.nan
    history: list[tuple[float, float, float]] = []
    for number in range(settings.max_rounds + 1):
        ranks = held_out.ranks(held_out_totals(held_out, structure, links, matching))
        history.append((ranks.mean(), 100 * np.mean(ranks == 1), change))
        if ranks.mean() <= history[best_round][0]:
            best, best_round = structure, number
        stalled = settings.patience is not None and number - best_round >= settings.patience
        if stalled or change < settings.tolerance or number == settings.max_rounds:
            break
        chosen = select_structures(ranks, settings.structures_per_round, rng)
        conditional = link_given_patch(binary[chosen], similarity, links)
        update = updated_probability(conditional, importance[chosen], structure_cmc[chosen], links)
        previous, structure = (
            structure,
            (1 - settings.update_rate) * structure + settings.update_rate * update,
        )
        moved = np.abs(links.normalised(structure) - links.normalised(previous))
        change = links.per_patch(np.add, moved).max() / 2
    if settings.keep == "last":
        best, best_round = structure, len(history) - 1
    return Boosted(best, np.array(history), best_round)


def _shares(values: Array) -> Array:
    """Scale the last axis to add up to 1; all zeros give equal shares."""
    values = values + 1e-12
    return values / values.sum(axis=-1, keepdims=True)
