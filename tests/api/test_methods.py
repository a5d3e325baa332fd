"""What every method must do, and what each paper's idea must achieve on planted data."""

import numpy as np
import pytest
from samples import QUICK, people, rank1, write_cameras

from patchreid import Model, PatchreidError, evaluate
from patchreid.api.computed import ComputedSource
from patchreid.config import merged
from patchreid.methods.images import Held, Training
from patchreid.methods.shen.metrics import links_of

METHODS = [
    "No-structure",
    "Simple-average",
    "No-global",
    "Proposed",
    "PatMatch",
    "SalMatch",
    "GOG-XQDA",
    "Fusion",
]
TRAIN, TEST = range(30), range(100, 140)


def fitted(method, train=TRAIN, offset=0, settings=QUICK):
    return Model(method, settings).fit_images(people(train, 0), train, people(train, 1, offset), train)


@pytest.fixture(scope="module", params=METHODS)
def model(request):
    return fitted(request.param)


def test_matches_are_found_and_a_probe_ignores_other_probes(model):
    probes, gallery = people(TEST, 0), people(TEST, 1)
    scores = model.score(probes, gallery)
    assert rank1(scores) > 25
    np.testing.assert_allclose(model.score(probes[7], gallery), scores[7:8], rtol=1e-4, atol=1e-3)
    places, best = model.search(probes, gallery, top=5)
    np.testing.assert_array_equal(places, np.argsort(-scores)[:, :5])
    np.testing.assert_array_equal(best, -np.sort(-scores)[:, :5])


def test_unrelated_pairs_score_chance(model):
    scores = model.score(people(range(200, 240), 0), people(TEST, 1))
    # The mean of 40 uniform ranks is 20.5, with a standard error of 1.8.
    assert 14.5 < evaluate(scores, TEST, TEST).match_rank.mean() < 26.5


def test_a_saved_model_scores_the_same(model, tmp_path):
    model.save(tmp_path / "model.zarr")
    probes, gallery = people(TEST[:3], 0), people(TEST[:5], 1)
    np.testing.assert_array_equal(
        Model.load(tmp_path / "model.zarr").score(probes, gallery), model.score(probes, gallery)
    )


def test_explanations_add_up_to_the_score(model):
    probe, image = people([100], 0)[0], people([100], 1)[0]
    if model.method == "GOG-XQDA":
        with pytest.raises(PatchreidError, match="whole images"):
            model.explain(probe, image)
        return
    explanation = model.explain(probe, image)
    assert len(explanation.matched) == explanation.probe_grid.size
    if model.method != "Fusion":
        assert explanation.contribution.sum() == pytest.approx(model.score(probe, image)[0, 0], abs=1e-3)


@pytest.mark.parametrize("method", ["Proposed", "SalMatch", "GOG-XQDA", "Fusion"])
@pytest.mark.parametrize("level", [0, 255])
def test_blank_images_rank_last(method, level):
    blank = np.full((4, 128, 48, 3), level, np.uint8)
    model = Model(method, QUICK).fit_images(blank, "abcd", blank, "abcd")
    assert evaluate(model.score(blank, blank), range(4), range(4)).match_rank.tolist() == [4] * 4


def expected_drop(model, pair=(0, 0)):
    """How many pixels down the learned structure expects a patch's match, away from the image's edges."""
    links = links_of(model._state.settings)
    structure = links.normalised(model._state.file.learned["shen_structures"]["boosted"][pair])
    drop = links.gallery_grid.centres()[links.gallery, 0] - links.probe_grid.centres()[links.probe, 0]
    return links.per_patch(np.add, structure * drop)[18:60].mean()


@pytest.mark.parametrize("offset", [8, -8])
def test_boosting_recovers_a_planted_offset_and_beats_equation_6(offset):
    test = range(100, 220)
    settings = {"shen": {"projection": {"dimensions": 32}}}
    unlearned = merged(settings, {"shen": {"boosting": {"max_rounds": 0}}})
    learned, initial = (fitted("Proposed", range(80), offset, own) for own in (settings, unlearned))
    assert expected_drop(initial) == pytest.approx(0, abs=0.5)
    assert expected_drop(learned) == pytest.approx(offset, abs=3.5)
    probes, gallery = people(test, 0), people(test, 1, offset)
    assert rank1(learned.score(probes, gallery)) > rank1(initial.score(probes, gallery)) + 3


def test_a_planted_distinctive_patch_is_salient():
    state = fitted("SalMatch")._state
    plain = people([100], 0)[0]
    marked = plain.copy()
    marked[52:68, 16:32] = np.where(np.indices((16, 16, 1)).sum(axis=0) // 3 % 2, (255, 0, 255), (0, 255, 0))
    source = ComputedSource(state.producers, [plain, marked], np.array(["", ""]))
    before, after = source.images("probe")["salience"].reshape(2, 30, 10) / 255
    assert after[13:15, 4:6].min() > np.quantile(after, 0.9)
    assert after[13:15, 4:6].mean() > before[13:15, 4:6].mean() + 0.05


def test_camera_groups_get_a_structure_per_pair_and_comparable_scores(tmp_path):
    offsets = {"c0": 0, "c1": 8, "c2": -8}
    folder = write_cameras(tmp_path / "site", range(50), offsets.values(), shots=2)
    groups = {"camera_groups": {name.upper(): [name] for name in offsets}}
    model = Model("Proposed", {"shen": {"projection": {"dimensions": 32}}, "datasets": {"site": groups}}).fit(
        folder
    )
    drops = np.array([[expected_drop(model, (a, b)) for b in range(3)] for a in range(3)])
    planted = np.subtract.outer(*[list(offsets.values())] * 2).T
    # A structure is broad, so its mean moves less far than the offset.
    assert (drops * np.sign(planted) > 2.5).tolist() == (planted != 0).tolist()
    assert model._state.file.learned["shen_structures"]["one_to_one"].tolist() == (planted != 0).tolist()

    test, cameras = range(100, 160), np.resize(list(offsets), 60)
    gallery = [
        people([who], int(name[1]), offsets[name], 1)[0] for who, name in zip(test, cameras, strict=True)
    ]
    scores = model.score(people(test, 0), model.index(gallery, cameras=cameras), cameras="c0")
    wrong = np.where(np.eye(60), np.nan, scores)
    assert [np.nanmean(wrong[:, cameras == name]) for name in offsets] == pytest.approx([0, 0, 0], abs=0.5)
    assert rank1(scores) > 50
    with pytest.raises(PatchreidError, match="cameras are not given"):
        model.score(gallery[0], gallery)


def test_training_is_sampled_past_its_limit_without_losing_pairs():
    source = Held({}, np.full(300, ""))
    source.people = np.repeat(np.arange(60), 5)
    everyone = Training.of(source, np.arange(300), np.arange(300))
    assert everyone.at_most(300, np.random.default_rng(0)) is everyone
    for limit, kept_people in ((180, 60), (50, 25)):
        sample = everyone.at_most(limit, np.random.default_rng(0))
        assert len(sample.probes) == len(sample.gallery) == limit
        assert len(set(sample.probes.people)) == kept_people
        assert sample.same.any(axis=1).all()
