from dataclasses import replace

import numpy as np
from numpy.testing import assert_array_equal

from patchreid.datasets.demo import demo_dataset, draw_person, write_demo
from patchreid.datasets.images import read_image
from patchreid.datasets.reading import read_dataset


def test_the_table_is_known_before_the_images_exist(tmp_path):
    folder = tmp_path / "demo"
    promised = demo_dataset(folder, 10)
    fingerprint = promised.fingerprint()
    assert not folder.exists()
    assert promised.synthetic and "synthetic" in promised.notes[0]
    write_demo(folder, 10, seed=3, offset=6)
    assert repr(replace(promised, synthetic=False, notes=())) == repr(read_dataset(folder))
    assert promised.fingerprint() == fingerprint
    assert_array_equal(read_image(folder / "cam_b/0004.png"), draw_person(4, 1, seed=3, offset=(6, 0)))


def test_every_argument_changes_the_picture_and_nothing_else_does():
    changes = [{}, {}, {"person": 1}, {"camera": 1}, {"seed": 1}, {"shot": 1}, {"offset": (0, 3)}]
    images = [draw_person(**{"person": 0, "camera": 0} | change) for change in changes]
    assert (images[0].shape, images[0].dtype) == ((128, 48, 3), np.uint8)
    assert_array_equal(images[0], images[1])
    assert len({image.tobytes() for image in images}) == 6


def test_the_second_camera_is_lower_and_bluer():
    first, second = (
        np.mean([draw_person(person, camera, offset=(10 * camera, 0)) for person in range(80)], axis=0)
        for camera in (0, 1)
    )
    shoes = [100 + image[100:].mean(axis=(1, 2)).argmin() for image in (first, second)]
    assert abs(shoes[1] - shoes[0] - 10) <= 1
    assert second[..., 2].mean() / second[..., 0].mean() > 1.2 * first[..., 2].mean() / first[..., 0].mean()
