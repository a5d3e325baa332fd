"""Each figure of the report with its caption, for whichever parts were learned."""

from collections.abc import Callable, Iterator

import numpy as np

from patchreid.arrays import Array
from patchreid.correspondence.scoring import StructureScorer
from patchreid.correspondence.structure import adjacency_structure
from patchreid.methods.contract import Explanation, parts_of
from patchreid.methods.images import SIDES, Images
from patchreid.methods.shen.groups import group_numbers, group_pairs
from patchreid.methods.shen.metrics import links_of, metrics_between
from patchreid.methods.shen.projection import PATCHES, PROJECTION
from patchreid.methods.zhao.descriptors import grid_of
from patchreid.report.curves import boosting_figure, cmc_figure
from patchreid.report.examples import Ranking
from patchreid.report.matches import MatchedPair, matches_figure
from patchreid.report.page import Illustration
from patchreid.report.run import STRUCTURES, Results
from patchreid.report.salience import salience_figure, weights_figure
from patchreid.report.structure import structure_figure
from patchreid.salience.maps import LEVELS
from patchreid.stages.report_trial import FirstTrial, one_image

Explanations = dict[tuple[str, str], Explanation]
Explain = Callable[[int, int], Explanations]
"""From the rows of a probe and of a gallery image."""

_SALIENCE_PEOPLE = 5
_CMC = (
    "Means over trials. Bands span one standard deviation, and hollow markers are published figures, if any."
)
_STRUCTURE = (
    "Where a probe patch is expected in the gallery image, in the first trial. Left: the likeliest links "
    "of some middle patches, with width by probability. Right: every link; orange dots mark each patch's own "
    "place, so mass beside them is a shift between the cameras."
)
_BOOSTING = (
    "One line per trial, with a dot at the round that was kept. These ranks of training people steer the "
    "boosting, so their gain over Eq. 6 is optimistic, and they are not comparable with test ranks."
)
_MATCHES = (
    "One of the best-ranked probes, against its own person and against the best-scoring other one. Lines "
    "show the best match in each band of rows. Dots are the gallery patches that were used, and orange "
    "squares those used more than once."
)
_SALIENCE = (
    "The test people of the first trial whose salience varies most. A patch is salient if few of the other "
    "camera's reference images have one like it."
)
_WEIGHTS = (
    "SalMatch's eight weights at each patch (Eq. 11), in the first trial: α multiplies the similarity of two "
    "matched patches, and β is added whatever they look like."
)


def illustrations(results: Results, first: FirstTrial) -> Iterator[Illustration]:
    yield Illustration("CMC curves", "cmc", cmc_figure(results), _CMC)
    sections = [name.removesuffix(STRUCTURES) for name in first.parts if name.endswith(STRUCTURES)]
    for section in sections:
        yield from _correspondence(first, section, results.run.trials, with_matches=section == sections[0])
    if not sections:
        yield from _own_matches(first)
    if "salmatch_weights" in first.parts:
        yield from _salience(first)


def _correspondence(
    first: FirstTrial, section: str, trials: int, with_matches: bool
) -> Iterator[Illustration]:
    part, links = first.parts[section + STRUCTURES], links_of(first.settings)
    users = [method.name for method in first.methods if part in parts_of(method)] or first.names
    shen = section == "shen"
    ranking, owner = first.ranking(users[-1] if shen else users[0]), "Proposed" if shen else users[0]
    prefix, title = ("", "Correspondence structure") if shen else (f"{section}_", f"{owner}'s structure")
    stores = [first.store(part.name, trial) for trial in range(trials)]
    boosted, names = stores[0].read("boosted"), sorted(first.settings.protocol.camera_groups)
    groups = group_numbers(np.array(first.dataset.cameras), first.settings.protocol.camera_groups)
    histories = [store.read("history") for store in stores]

    def pair_of(probe: int) -> tuple[int, int]:
        return groups[ranking.probe_rows[probe]], groups[ranking.right_row(probe)]

    # Within a camera group, or with too few training people, nothing is learned.
    learned, order = np.isfinite(histories[0][:, :, 0, 0]), ranking.best_first()
    probe = next((each for each in order if learned[pair_of(each)]), order[0])
    pair = pair_of(probe)
    between = f" From camera group {names[pair[0]]} to {names[pair[1]]}." if names else ""
    if learned[pair]:
        structures = {
            ("Learned by boosting", owner): boosted[pair],
            ("Simple average", "Simple-average"): stores[0].read("simple_average")[pair],
        }
    else:
        structures = {("Not learned: too few training people in different views", owner): boosted[pair]}
    images = first.pixels(ranking.probe_rows[probe]), first.pixels(ranking.right_row(probe))
    figure = structure_figure(links, structures, *images)
    yield Illustration(title, f"{prefix}structure", figure, _STRUCTURE + between)
    if learned[pair]:
        kept = [int(store.read("kept_round")[pair]) for store in stores]
        figure = boosting_figure([history[pair] for history in histories], kept, owner)
        yield Illustration(title, f"{prefix}boosting", figure, _BOOSTING + between)
    if with_matches:
        yield from _matches(first, ranking, probe, _three_ways(first, section, boosted, groups))


def _three_ways(first: FirstTrial, section: str, boosted: Array, groups: Array) -> Explain:
    """The same link metrics under adjacency search, and under the structure without and with Eq. 3."""
    source, settings = first.source(PROJECTION, first.parts[f"{section}_metrics"]), first.settings
    links, pairs = links_of(settings), group_pairs(settings.protocol.camera_groups)

    def explain(probe_row: int, row: int) -> Explanations:
        own, other = one_image(source, "probe", probe_row), one_image(source, "gallery", row)
        pair = groups[probe_row], groups[row]
        metrics, span = metrics_between(source.learned[f"{section}_metrics"], links, pairs.index(pair))
        arrays = own[PATCHES][0], other[PATCHES][0], other[f"{section}_terms"][0, span]
        ways = {
            ("Adjacency search", "Adjacency search"): (adjacency_structure(links), False),
            ("Structure, local", "No-global"): (boosted[pair], False),
            ("Structure, global", "Proposed"): (boosted[pair], True),
        }
        found = {}
        for key, way in ways.items():
            scorer = StructureScorer(metrics, links, *way, settings.shen.matching)
            found[key] = Explanation(links.probe_grid, links.gallery_grid, *scorer.explain(*arrays))
        return found

    return explain


def _own_matches(first: FirstTrial) -> Iterator[Illustration]:
    """Without a structure, each method shows the matches that it scored."""
    sources = {method: first.source(*method.needs) for method in first.methods}
    scorers = {method: method.scorer(sources[method].learned, first.settings) for method in sources}

    def explain(probe_row: int, row: int) -> Explanations:
        found = {
            method.name: scorers[method].explain(
                one_image(source, "probe", probe_row), one_image(source, "gallery", row)
            )
            for method, source in sources.items()
        }
        return {(name, name): explanation for name, explanation in found.items() if explanation}

    ranking = first.ranking(first.names[-1])
    yield from _matches(first, ranking, ranking.best_first()[0], explain)


def _matches(first: FirstTrial, ranking: Ranking, probe: int, explain: Explain) -> Iterator[Illustration]:
    own = ranking.probe_rows[probe]
    rows = {"Right pair": ranking.right_row(probe), "Wrong pair": ranking.wrong_row(probe)}
    pairs = [
        MatchedPair(title, first.pixels(own), first.pixels(row), explain(own, row))
        for title, row in rows.items()
    ]
    if pairs[0].explanations:
        yield Illustration("Patch matches", "matches", matches_figure(pairs), _MATCHES)


def _salience(first: FirstTrial) -> Iterator[Illustration]:
    source, grid = first.source(first.parts["zhao_salience"]), grid_of(first.settings)
    ranking = first.ranking("SalMatch")
    firsts = np.unique(source.people[ranking.probe_rows], return_index=True)[1]
    variation = Images(source, "probe", ranking.probe_rows[firsts])["salience"].std(axis=1)
    probes = firsts[np.argsort(-variation)[:_SALIENCE_PEOPLE]]
    chosen = ranking.probe_rows[probes], np.array([ranking.right_row(probe) for probe in probes])
    sides = {
        side.capitalize(): list(
            zip(map(first.pixels, rows), Images(source, side, rows)["salience"] / LEVELS, strict=True)
        )
        for side, rows in zip(SIDES, chosen, strict=True)
    }
    yield Illustration("Salience", "salience", salience_figure(grid, sides), _SALIENCE)
    weights = first.store("salmatch_weights").read("weights")
    yield Illustration("Salience", "weights", weights_figure(grid, weights), _WEIGHTS)
