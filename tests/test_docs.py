import importlib
import re

import pytest

from patchreid.config import read_yaml
from patchreid.project import PROJECT

PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]


def keys(section):
    return [
        name for key, value in section.items() for name in (keys(value) if isinstance(value, dict) else [key])
    ]


def test_the_reference_names_every_setting():
    text = (PROJECT / "docs/config.md").read_text()
    assert [key for key in keys(read_yaml(PROJECT / "config/config.yaml")) if f"`{key}`" not in text] == []


def test_each_equation_points_at_something_that_exists():
    named = re.findall(r"`([\w/]+)\.py: (\w+)`", "".join(page.read_text() for page in PAGES))
    assert len(named) > 15
    for path, name in named:
        assert hasattr(importlib.import_module(f"patchreid.{path.replace('/', '.')}"), name)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
