import struct

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from patchreid.datasets.checks import check_images
from patchreid.datasets.images import as_rgb, find_images, read_image, resize
from patchreid.datasets.reading import read_dataset
from patchreid.errors import PatchreidError

RGB = np.random.default_rng(0).integers(0, 256, (16, 8, 3), dtype=np.uint8)
GREY = RGB[..., 0]
GREY_RGB = np.dstack([GREY] * 3)


@pytest.mark.parametrize(
    ("name", "image", "expected"),
    [
        ("a.BMP", Image.fromarray(RGB), RGB),
        ("alpha.png", Image.fromarray(np.dstack([RGB, GREY])), RGB),
        ("palette.png", Image.fromarray(RGB).quantize(256), RGB),
        ("cmyk.tif", Image.fromarray(RGB).convert("CMYK"), RGB),
        ("grey.png", Image.fromarray(GREY), GREY_RGB),
        ("grey alpha.png", Image.fromarray(GREY).convert("LA"), GREY_RGB),
        ("deep.png", Image.fromarray(GREY.astype(np.uint16) * 257), GREY_RGB),
        ("deep.tif", Image.fromarray(GREY.astype(np.uint16) * 257), GREY_RGB),
    ],
)
def test_every_mode_reads_as_the_same_rgb(tmp_path, name, image, expected):
    image.save(tmp_path / name)
    assert_array_equal(read_image(tmp_path / name), expected, strict=True)


@pytest.mark.parametrize(("name", "tolerance"), [("a.png", 0), ("a.jpg", 4)])
def test_exif_rotation_is_applied(tmp_path, name, tolerance):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(RGB)).save(tmp_path / name, exif=exif, quality=100, subsampling=0)
    assert np.abs(read_image(tmp_path / name).astype(int) - RGB).max() <= tolerance


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.bmp"])
@pytest.mark.parametrize("kept", [0, 0.05, 0.5, 0.9])
def test_cut_off_files_are_named(tmp_path, name, kept):
    file = tmp_path / name
    Image.fromarray(RGB).save(file)
    file.write_bytes(file.read_bytes()[: int(file.stat().st_size * kept)])
    with pytest.raises(PatchreidError, match=f"{name}: it is damaged"):
        read_image(file)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("side", [7_100, 10_000, 60_000])
def test_the_pixel_limit_is_checked_from_the_header(tmp_path, side):
    file = tmp_path / "huge.bmp"
    Image.fromarray(RGB).save(file)
    data = bytearray(file.read_bytes())
    struct.pack_into("<ii", data, 18, side, side)
    file.write_bytes(data)
    with pytest.raises(PatchreidError, match=r"huge\.bmp.*50,000,000 pixels"):
        read_image(file)


@pytest.mark.parametrize("array", [RGB, RGB / 255, RGB.astype(np.uint16) * 257, np.dstack([RGB, GREY])])
def test_arrays_become_rgb(array):
    assert_array_equal(as_rgb(array), RGB, strict=True)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (RGB.astype(float), "from 0 to 1"),
        (np.full((4, 4), np.nan), "nan"),
        (RGB.astype(np.int64), "int64"),
        (RGB.transpose(2, 0, 1), r"\[3, 16, 8\]"),
        (RGB[:0], "shape"),
    ],
)
def test_ambiguous_arrays_are_refused(array, message):
    with pytest.raises(PatchreidError, match=message):
        as_rgb(array)


def test_resizing_averages_each_axis_that_shrinks():
    stripes = np.zeros((8, 2, 3), np.uint8)
    stripes[::4] = 200
    assert_array_equal(resize(stripes, (2, 1)), np.full((2, 1, 3), 50))
    assert_array_equal(resize(stripes, (2, 6)), np.full((2, 6, 3), 50))
    assert resize(RGB, (16, 8)) is RGB


def test_images_are_found_in_order_without_litter(touch):
    folder = touch(["b.PNG", "a/c.jpg", "._b.PNG", ".cache/d.png", "notes.txt"])
    assert find_images(folder) == [folder / "a/c.jpg", folder / "b.PNG"]


def test_identical_pixels_are_reported_only_across_identities(touch):
    pixels = {"cam_a/x.png": RGB, "cam_b/y.bmp": RGB, "cam_b/x_1.png": GREY, "cam_b/x_2.png": GREY}
    folder = touch(pixels)
    for path, image in pixels.items():
        Image.fromarray(image).save(folder / path)
    assert check_images(read_dataset(folder)) == [["cam_a/x.png", "cam_b/y.bmp"]]
