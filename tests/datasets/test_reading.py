import os
import shutil
import unicodedata

import pytest

from patchreid.datasets import listing
from patchreid.datasets.reading import read_dataset
from patchreid.errors import PatchreidError

PAIR = ["cam_a/ann.png", "cam_b/ann.png"]
ROWS = [
    ("y/1.png", "007", "yard"),
    ("d/1.png", "007", "door"),
    ("d/2.png", "NA", "door"),
    ("y/2.png", "NA", "yard"),
]


def test_all_three_naming_styles_give_the_identity(touch):
    files = ["cam_a/007.PNG", "cam_a/ann lee_2_x.jpg", "cam_a/bo_b/1.bmp"]
    dataset = read_dataset(touch([*files, "cam_b/007_9.JPEG", "cam_b/ann lee/x/y.png", "cam_b/bo_b/2.png"]))
    assert dataset.name == "own"
    assert dataset.identities == ("007", "ann lee", "bo_b") * 2
    assert dataset.cameras == ("cam_a",) * 3 + ("cam_b",) * 3
    assert dataset.probe_rows.tolist() == [0, 1, 2]
    assert dataset.gallery_rows.tolist() == [3, 4, 5]
    assert (dataset.pooled, dataset.test_people, dataset.notes) == (False, 2, ())


def test_litter_is_ignored_and_other_files_are_reported(touch):
    litter = [
        "cam_a/._ann.png",
        "cam_a/Thumbs.db",
        ".DS_Store",
        "__MACOSX/cam_a/ann.png",
        "cam_b/@eaDir/a.png",
    ]
    dataset = read_dataset(touch([*PAIR, *litter, "cam_a/ann.heic", "cam_b/_1.png", "cam_b copy/ann.png"]))
    assert list(dataset.paths) == PAIR
    assert [path for path, _ in dataset.skipped] == ["cam_a/ann.heic", "cam_b copy", "cam_b/_1.png"]


def test_probe_only_people_are_left_out_and_gallery_only_people_stay(touch):
    dataset = read_dataset(touch([*PAIR, "cam_a/bob.png", "cam_b/cy.png", "cam_b/di.png"]))
    assert dataset.identities == ("ann", "ann", "cy", "di")
    assert dataset.paired_people() == ("ann",)
    assert dataset.skipped == (("cam_a/bob.png", "the person is seen only by the probe camera"),)
    assert dataset.notes == (
        "Left out: 1 person seen only by the probe camera.",
        "Distractors in every test gallery: 2 people with no probe.",
    )


def test_accents_match_however_the_system_stores_them(touch):
    decomposed = unicodedata.normalize("NFD", "Zoë")
    folder = touch(["cam_a/Zoë.png", f"cam_b/{decomposed}.png"])
    assert read_dataset(folder).identities == ("Zoë", "Zoë")
    (folder / "images.csv").write_bytes("path,identity,camera\ncam_a/Zoë.png,z,a\ncam_b/Zoë.png,z,b".encode())
    assert all(file.is_file() for file in read_dataset(folder).files())


def test_a_link_back_to_the_folder_is_not_followed(touch):
    folder = touch(PAIR)
    (folder / "cam_a/loop").symlink_to(folder)
    assert list(read_dataset(folder).paths) == PAIR


def test_the_table_wins_and_its_first_camera_gives_the_probes(listed, touch):
    touch(PAIR)
    dataset = read_dataset(listed(ROWS))
    assert dataset.paths == ("d/1.png", "d/2.png", "y/1.png", "y/2.png")
    assert dataset.identities == ("007", "NA", "007", "NA")
    assert dataset.probe_rows.tolist() == [0, 1]
    assert read_dataset(dataset.root, probe_camera="yard").probe_rows.tolist() == [2, 3]


def test_a_table_beside_the_camera_folders_in_a_backup_is_not_used(touch):
    assert list(read_dataset(touch([*PAIR, "backup/images.csv"])).paths) == PAIR


def test_windows_and_absolute_paths_become_relative(touch):
    folder = touch(PAIR)
    (folder / "images.csv").write_text(f"path,identity,camera\n.\\cam_a\\ann.png,x,a\n{folder / PAIR[1]},x,b")
    assert list(read_dataset(folder).paths) == PAIR


def test_three_cameras_are_pooled_unless_one_is_the_probes(listed):
    folder = listed([*ROWS, ("h/1.png", "007", "hall")])
    pooled = read_dataset(folder)
    assert pooled.pooled
    assert pooled.probe_rows.tolist() == pooled.gallery_rows.tolist() == [0, 1, 2, 3, 4]
    assert "door (2), hall (1), yard (2)" in pooled.notes[0]
    fixed = read_dataset(folder, probe_camera="hall")
    assert (fixed.pooled, fixed.probe_rows.tolist(), fixed.gallery_rows.tolist()) == (
        False,
        [2],
        [0, 1, 3, 4],
    )


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([], "is not a folder"),
        (["photos/ann.png"], "needs cam_a/ and cam_b/"),
        (["cam_a/ann.png"], "one camera only"),
        (["cam_a/ann.png", "cam_b/Thumbs.db"], "cam_b holds no images"),
        (["cam_a/ann.png", "cam_b/bob.png"], "Nobody in .* is seen by both"),
        (["one/cam_a/ann.png", "two/cam_a/ann.png"], "more than one dataset"),
    ],
)
def test_unusable_folders_are_refused(touch, files, message):
    with pytest.raises(PatchreidError, match=message):
        read_dataset(touch(files))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("gone.png,x,door", "'gone.png', but there is no such file"),
        ("d/1.png,x,door", "'d/1.png' more than once"),
        ("extra.png,,door", "no identity in the row .*extra.png"),
        ("extra.png,x,", "no camera in the row .*extra.png"),
        ("extra.png,x,Door", "both 'Door' and 'door'"),
        ("extra.png,x,door.", "both 'door' and 'door.'"),
    ],
)
def test_bad_rows_are_named(listed, touch, row, message):
    touch(["extra.png"])
    table = listed(ROWS) / "images.csv"
    table.write_text(f"{table.read_text()}\n{row}")
    with pytest.raises(PatchreidError, match=message):
        read_dataset(table.parent)


def test_an_unknown_probe_camera_lists_the_known_ones(listed):
    with pytest.raises(PatchreidError, match="are door, yard"):
        read_dataset(listed(ROWS), probe_camera="roof")


def test_too_many_images_are_refused(touch, monkeypatch):
    monkeypatch.setattr(listing, "MAX_IMAGES", 2)
    read_dataset(touch(PAIR))
    with pytest.raises(PatchreidError, match="more than 2 images"):
        read_dataset(touch(["cam_b/bob.png"]))


def test_the_fingerprint_follows_content_and_sides_but_not_place_or_date(touch, tmp_path):
    folder = touch(PAIR)
    image = folder / PAIR[0]

    def holding(content, date):
        image.write_bytes(content)
        os.utime(image, ns=(date, date))
        return read_dataset(folder).fingerprint()

    original = holding(b"one", 1)
    assert read_dataset(shutil.copytree(folder, tmp_path / "moved")).fingerprint() == original
    assert read_dataset(folder, test_people=5).fingerprint() == original
    assert read_dataset(folder, probe_camera="cam_b").fingerprint() != original
    assert holding(b"one", 2) == original != holding(b"two", 1)
    assert holding(bytes(10**6) + b"one", 2) != holding(bytes(10**6) + b"two", 1)
