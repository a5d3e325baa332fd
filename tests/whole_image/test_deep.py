"""The frozen backbone, on a tiny DINOv2 with random weights."""

import shutil
import subprocess
import sys

import numpy as np
import pytest

from patchreid.errors import PatchreidError
from patchreid.features import deep


@pytest.fixture(scope="module")
def model():
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2, "image_size": 28}
    return transformers.Dinov2Model(transformers.Dinov2Config(patch_size=14, **sizes)).eval()


@pytest.fixture(scope="module")
def folder(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("backbone")
    model.save_pretrained(path)
    return path


def images(*sizes):
    return [np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8) for size in sizes]


def test_features_are_band_means_of_the_hidden_states(model, folder, capfd):
    import torch

    (image,) = images((224, 84))
    capfd.readouterr()
    features = deep.Backbone(str(folder), (1, 2), 1).describe([image])
    assert capfd.readouterr() == ("", "")
    pixels = torch.tensor((image / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).float()
    with torch.no_grad():
        states = model(pixels.permute(2, 0, 1)[None], output_hidden_states=True).hidden_states
    weights = np.exp(-((np.arange(6) - 2.5) ** 2) / 8)
    for channel, layer in enumerate((1, 2)):
        tokens = torch.nn.functional.layer_norm(states[layer][0, 1:], (16,), eps=0).numpy()
        bands = np.average(tokens.reshape(8, 2, 6, 16), 2, weights).mean(1)
        for strip, (start, stop) in enumerate(deep.backbone_blocks(features.shape[1], (1, 2))[:, channel]):
            np.testing.assert_allclose(features[0, start:stop], bands[strip : strip + 2].ravel(), atol=2e-3)


def test_an_image_does_not_depend_on_its_batch(folder):
    backbone, batch = deep.Backbone(str(folder), (3,), 1), images((128, 48), (300, 70), (9, 5))
    np.testing.assert_array_equal(backbone.describe(batch)[1:2], backbone.describe(batch[1:2]))
    assert backbone.describe([]).shape == (0, backbone.size)


@pytest.mark.parametrize("layers", [(), (0,), (2, 4)])
def test_layers_outside_the_model_are_refused(folder, layers):
    with pytest.raises(PatchreidError, match="layers 1 to 3"):
        deep.Backbone(str(folder), layers, 1)


@pytest.mark.parametrize("damage", ["no config", "truncated", "pickled", "incomplete", "other model"])
def test_a_bad_model_is_a_one_line_error(model, folder, tmp_path, damage):
    import torch
    from safetensors.torch import load_file, save_file

    copy = shutil.copytree(folder, tmp_path / "model")
    weights = copy / "model.safetensors"
    if damage == "no config":
        (copy / "config.json").unlink()
    elif damage == "truncated":
        weights.write_bytes(weights.read_bytes()[:100])
    elif damage == "pickled":
        weights.unlink()
        torch.save(model.state_dict(), copy / "pytorch_model.bin")
    elif damage == "incomplete":
        tensors = load_file(folder / weights.name)
        del tensors["embeddings.cls_token"]
        save_file(tensors, weights, {"format": "pt"})
    else:
        (copy / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(PatchreidError, match=r"^Cannot load backbone [^\n]+\Z"):
        deep.Backbone(str(copy), (1,), 1)


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setattr(deep, "find_spec", lambda _: None)
    with pytest.raises(PatchreidError, match=r'pip install "\.\[deep\]"'):
        deep.Backbone("unused", (1,), 1)


def test_importing_the_module_does_not_import_torch():
    code = "import sys, patchreid.features.deep; assert not {'torch', 'transformers'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
