import numpy as np
import pytest
from PIL import Image
from report.fakes import AWKWARD, Page, fake_results

from patchreid.errors import PatchreidError
from patchreid.features.grid import Grid
from patchreid.methods.contract import Explanation
from patchreid.methods.registry import METHODS
from patchreid.report.curves import cmc_figure
from patchreid.report.matches import write_match_figure
from patchreid.report.palette import colour_of
from patchreid.report.published import published_accuracy
from patchreid.report.ranking_page import write_ranking_page
from patchreid.report.sheet import Box
from patchreid.report.style import styled

GRID = Grid((128, 48), (24, 18), (8, 6))
SMALL, LARGE = np.zeros((3, 1, 3), np.uint8), np.full((900, 700, 3), 200, np.uint8)


def test_the_ranking_page_is_escaped_and_holds_each_image_once(tmp_path):
    strips = [(name, SMALL, [(f'"{name}', LARGE, 1.5), (name, SMALL, -2.0)]) for name in AWKWARD]
    write_ranking_page(tmp_path / "page.html", "</title><i>", strips)
    html = (tmp_path / "page.html").read_text()
    page = Page(html)
    assert '<meta name="generator" content="patchreid">' in html[:300]
    assert {"</title><i>", *AWKWARD} <= set(page.texts)
    assert "often wrong" in html
    assert html.count("data:image/jpeg") == 2
    assert page.outside_links() == []


@pytest.mark.parametrize("matched", [np.arange(GRID.size), np.full(GRID.size, -1)])
def test_the_match_figure_follows_its_suffix_and_names_its_maker(tmp_path, matched):
    explanation = Explanation(GRID, GRID, matched, np.zeros(GRID.size))
    for name in ("pair.png", "pair.pdf"):
        write_match_figure(tmp_path / name, SMALL, LARGE, explanation, " ".join(AWKWARD))
    with Image.open(tmp_path / "pair.png") as picture:
        assert picture.info["Software"] == "patchreid"
    assert b"/Creator (patchreid)" in (tmp_path / "pair.pdf").read_bytes()
    with pytest.raises(PatchreidError, match="must end in"):
        write_match_figure(tmp_path / "pair.gif", SMALL, LARGE, explanation, "")


def test_patches_are_drawn_where_they_lie_in_the_image():
    box = Box(10, 20, 96, 256)
    assert box.centres(GRID)[[0, -1]].tolist() == [[28, 44], [88, 252]]
    assert box.cells(GRID) == Box(22, 36, 72, 224)


def test_the_cmc_figure_plots_our_mean_and_the_published_points():
    with styled():
        ours, theirs = cmc_figure(fake_results("viper", {"Proposed": 40})).axes[0].lines
    assert ours.get_ydata()[[0, 5, 6]].tolist() == [41, 41, 100]
    assert theirs.get_ydata()[0] == published_accuracy("viper", "Proposed")[0].rates["rank1"]
    assert ours.get_color() == theirs.get_color() == colour_of("Proposed")


def test_every_method_has_a_colour_of_its_own():
    names = [*(method.name for method in METHODS), "somebody's own"]
    assert len(set(map(colour_of, names))) == len(names)
