import pytest

from patchreid.config import load_config, read_yaml
from patchreid.errors import PatchreidError
from patchreid.methods.registry import find_method
from patchreid.project import PROJECT


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"trails": 3}, "Unknown setting 'trails'. Did you mean 'trials'"),
        ({"shen": {"metric": {"rigde": 1}}}, "'shen.metric.rigde'. Did you mean 'ridge'"),
        ({"datasets": {"mine": {"shot": "single"}}}, "'datasets.mine.shot'"),
        ({"trials": "many"}, "'trials' is 'many'"),
        ({"trials": True}, "'trials' is True"),
        ({"trials": 2.5}, "'trials' is 2.5"),
        ({"trials": 0}, "'trials' is 0"),
        ({"seed": -1}, "'seed' is -1"),
        ({"methods": []}, "'methods'"),
        ({"zhao": 3}, "'zhao' is 3: should be a section"),
        ({"zhao": {"patmatch": {"c": "nan"}}}, "'zhao.patmatch.c.0'"),
        ({"datasets": {"x": {"camera_groups": {"a": ["1"], "b": [1]}}}}, "camera '1' is in more than one"),
    ],
)
def test_a_bad_setting_is_named(overrides, message):
    with pytest.raises(PatchreidError, match=message):
        load_config(overrides)


def test_text_from_the_command_line_gets_its_type():
    config = load_config(
        {
            "methods": "Proposed, SalMatch",
            "colour_sift": {"equalise": "false"},
            "shen": {"boosting": {"tolerance": "1e-4", "patience": "null"}},
            "zhao": None,
        }
    )
    assert config.run.methods == ("Proposed", "SalMatch")
    assert config.settings.colour_sift.equalise is False
    assert (config.settings.shen.boosting.tolerance, config.settings.shen.boosting.patience) == (1e-4, None)
    assert config.settings.zhao == load_config().settings.zhao


@pytest.mark.parametrize(
    "overlay", sorted({*PROJECT.glob("config/*.yaml")} - {PROJECT / "config/config.yaml"})
)
def test_each_overlay_is_valid_and_changes_something(overlay):
    config = load_config(read_yaml(overlay))
    assert config != load_config()
    assert all(map(find_method, config.run.methods))


def test_a_backbone_in_a_folder_is_remembered_by_its_full_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "net").mkdir()
    assert load_config({"deep": {"backbone": "net"}}).settings.deep.backbone == str(tmp_path / "net")
    assert load_config().settings.deep.backbone == "facebook/dinov2-small"


def test_a_misspelt_method_gets_a_suggestion():
    assert find_method("salmatch").name == "SalMatch"
    with pytest.raises(PatchreidError, match="Did you mean Proposed"):
        find_method("Propsed")


def test_a_method_cannot_read_a_setting_that_it_does_not_declare():
    view = find_method("PatMatch").view(load_config().settings)
    assert view.zhao.patmatch.c == load_config().settings.zhao.patmatch.c
    with pytest.raises(AttributeError):
        _ = view.zhao.salmatch
