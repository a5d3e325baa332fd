import os

import pytest

from patchreid.datasets.benchmarks import BENCHMARKS
from patchreid.datasets.checks import check_images
from patchreid.datasets.reading import dataset_folder, read_dataset
from patchreid.datasets.splits import make_trial
from patchreid.errors import PatchreidError

wrappers = pytest.mark.parametrize("wrapper", ["", "release/"])
every_benchmark = pytest.mark.parametrize("name", [benchmark.name for benchmark in BENCHMARKS])


@wrappers
def test_viper_pairs_by_id_and_sdalf_drops_its_people(touch, tmp_path, wrapper):
    people = ("000", "299", "300", "395", "396", "604")
    touch(
        [f"{wrapper}{side}".format(p) for p in people for side in ("cam_a/{}_45.bmp", "cam_b/{}_0.bmp")],
        "VIPeR",
    )
    assert read_dataset(dataset_folder(tmp_path, "viper")).paired_people() == people
    sdalf = read_dataset(dataset_folder(tmp_path, "viper_sdalf"), "viper_sdalf")
    assert sdalf.paired_people() == ("000", "299", "396")
    assert "cannot be compared" in sdalf.notes[0]


@wrappers
def test_prid450s_ignores_masks(touch, wrapper):
    files = [f"{wrapper}cam_{side}/{kind}_0007.png" for side in "ab" for kind in ("img", "man")]
    dataset = read_dataset(touch(files, "PRID_450S"))
    assert dataset.identities == ("0007", "0007")
    assert [path for path, _ in dataset.skipped] == files[1::2]


@pytest.mark.parametrize("wrapper", ["", "campus/", "CUHK01/campus/"])
def test_cuhk01_probes_with_shots_three_and_four(touch, wrapper):
    dataset = read_dataset(touch([f"{wrapper}001200{shot}.png" for shot in "1234"], "cuhk01"))
    assert dataset.identities == ("0012",) * 4
    assert [dataset.paths[row][-5] for row in dataset.probe_rows] == ["3", "4"]


@wrappers
def test_3dpes_is_pooled_without_masks_or_single_images(touch, wrapper):
    names = ["RGB/10_3_FRAME_2_RGB.bmp", "RGB/10_B_4_FRAME_9_RGB.bmp", "RGB/139_7_FRAME_4_RGB.bmp"]
    dataset = read_dataset(
        touch([wrapper + name for name in (*names, "MASK/10_3_FRAME_2_MASK.bmp")], "3DPeS")
    )
    assert (dataset.identities, dataset.cameras, dataset.pooled) == (("10", "10"), ("", ""), True)
    assert any("not the paper's protocol" in note for note in dataset.notes)


def test_3dpes_with_cameras_keeps_all_other_images_as_probes(listed):
    rows = [(f"{person}_{shot}.bmp", str(person), "aab"[shot]) for person in range(10) for shot in range(3)]
    dataset = read_dataset(listed(rows, "3dpes"))
    trial = make_trial(dataset, 0, 0)
    assert (len(trial.test_gallery), len(trial.test_probes)) == (5, 10)
    assert not any("not the paper's protocol" in note for note in dataset.notes)


@wrappers
def test_road_takes_any_two_folders(touch, wrapper):
    dataset = read_dataset(touch([f"{wrapper}south/1.png", f"{wrapper}north/1.png"], "road"))
    assert [dataset.cameras[row] for row in dataset.probe_rows] == ["north"]


@every_benchmark
def test_a_benchmarks_name_works_with_the_own_data_layout(touch, name):
    folder = touch([f"cam_{side}/{person}_1.png" for side in "ab" for person in range(10)], name)
    trial = make_trial(read_dataset(folder), 0, 0)
    assert sorted(trial.train_people + trial.test_people) == list("0123456789")


@every_benchmark
def test_a_missing_benchmark_says_where_to_get_and_put_it(tmp_path, name):
    folder = dataset_folder(tmp_path, name)
    with pytest.raises(PatchreidError, match=r"http|authors") as error:
        read_dataset(folder, name)
    assert str(folder) in str(error.value)


def read_real(name):
    data_dir = os.environ.get("PATCHREID_DATA")
    if not data_dir or not dataset_folder(data_dir, name).is_dir():
        pytest.skip(f"PATCHREID_DATA does not hold {name}")
    return read_dataset(dataset_folder(data_dir, name), name)


@pytest.mark.parametrize(
    ("name", "images", "train", "test", "gallery"),
    [
        ("viper", 1264, 316, 316, 316),
        ("viper_sdalf", 1068, 218, 316, 316),
        ("prid450s", 900, 225, 225, 225),
        ("cuhk01", 3884, 485, 486, 972),
        ("3dpes", 1011, 97, 95, 95),
    ],
)
def test_real_benchmarks_have_their_published_sizes(name, images, train, test, gallery):
    dataset = read_real(name)
    trial = make_trial(dataset, 0, 0)
    assert len(dataset.paths) == images
    assert (len(trial.train_people), len(trial.test_people), len(trial.test_gallery)) == (
        train,
        test,
        gallery,
    )


def test_real_cuhk01_has_two_images_under_two_identities():
    groups = [[path[-11:-4] for path in group] for group in check_images(read_real("cuhk01"))]
    assert groups == [["0162002", "0257001"], ["0231002", "0331002"]]
