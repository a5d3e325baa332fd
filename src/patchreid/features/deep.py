"""Features from a frozen DINOv2 backbone (Oquab et al. 2023). Only `Backbone` imports torch."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

import numpy as np

from patchreid.arrays import Array
from patchreid.datasets.images import resize
from patchreid.errors import PatchreidError
from patchreid.features.gog_strips import BANDS, strip_blocks

# The grid of tokens: 224×84 pixels for the released models.
_ROWS, _COLUMNS = 2 * BANDS, 6
_MODEL_TYPES = ("dinov2", "dinov2_with_registers")
# ImageNet's statistics, with which DINOv2 was trained.
_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


def require_backbone() -> None:
    """Fail unless the optional packages are installed, without paying for their import."""
    missing = [package for package in ("torch", "transformers") if find_spec(package) is None]
    if missing:
        raise PatchreidError(f'The deep backbone needs {" and ".join(missing)}: run pip install ".[deep]"')


def backbone_blocks(size: int, layers: Sequence[int]) -> Array:
    """int [strip, layer, 2]: where each strip starts and stops in `Backbone`'s vectors of length `size`."""
    return strip_blocks([size // (BANDS * len(layers))] * len(layers), BANDS)


class Backbone:
    """A model named on Hugging Face or saved in a folder, read after `layers` (from 1) on the CPU."""

    def __init__(self, name_or_folder: str, layers: Sequence[int], threads: int) -> None:
        require_backbone()
        import torch

        torch.set_num_threads(threads)
        model = _load(name_or_folder)
        depth = len(model.encoder.layer)
        if not layers or not all(1 <= layer <= depth for layer in layers):
            raise PatchreidError(f"Backbone {name_or_folder} has layers 1 to {depth}, not {list(layers)}")
        self._layers = tuple(layers)
        self._embeddings, self._encoder = model.embeddings, model.encoder.layer[: max(layers)]
        self._input_size = (_ROWS * model.config.patch_size, _COLUMNS * model.config.patch_size)
        self.size: int = len(layers) * BANDS * model.config.hidden_size

    def describe(self, images: Sequence[Array]) -> Array:
        """float16 [N, size] from uint8 RGB images [H, W, 3]: for each layer, the mean token of each band."""
        features = np.empty((len(images), self.size), np.float16)
        offsets = (np.arange(_COLUMNS) - (_COLUMNS - 1) / 2) / (_COLUMNS / 3)
        weights = np.tile(np.exp(-0.5 * offsets**2), _ROWS // BANDS)
        # One image at a time: batched matrix products round differently for each batch size.
        for image, out in zip(images, features, strict=True):
            tokens = self._tokens(image).reshape(len(self._layers), BANDS, len(weights), -1)
            # Standardised, because a few tokens of very large norm would otherwise own their band.
            tokens = (tokens - tokens.mean(axis=-1, keepdims=True)) / (
                tokens.std(axis=-1, keepdims=True) + 1e-6
            )
            out[:] = (weights / weights.sum() @ tokens).ravel()
        return features

    def _tokens(self, image: Array) -> Array:
        """The patch tokens [layer, rows × columns, hidden] of one image."""
        import torch

        pixels = (resize(image, self._input_size) / 255 - _MEAN) / _DEVIATION
        with torch.inference_mode():
            states = [self._embeddings(torch.from_numpy(pixels.transpose(2, 0, 1)[None]).float())]
            for block in self._encoder:
                state = block(states[-1])
                # Older releases of transformers wrap the state in a tuple.
                states.append(state[0] if isinstance(state, tuple) else state)
        # The class token and any registers come first.
        return np.stack([states[layer][0, -_ROWS * _COLUMNS :].numpy() for layer in self._layers])


def _load(name_or_folder: str) -> Any:
    from transformers import AutoConfig, AutoModel

    try:
        with _quiet():
            config = AutoConfig.from_pretrained(name_or_folder, trust_remote_code=False)
            if config.model_type not in _MODEL_TYPES:
                raise ValueError(f"it is a {config.model_type} model, not DINOv2")
            model, report = AutoModel.from_pretrained(
                name_or_folder,
                config=config,
                use_safetensors=True,
                trust_remote_code=False,
                output_loading_info=True,
            )
        # Transformers would fill the gaps with random numbers.
        if report["missing_keys"]:
            raise ValueError(f"its weights lack {min(report['missing_keys'])}")
    except Exception as error:  # The hub, safetensors and transformers share no narrower base class.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise PatchreidError(f"Cannot load backbone {name_or_folder}: {cause}") from error
    return model.float().eval()


@contextmanager
def _quiet() -> Iterator[None]:
    """Silence the progress bars and loading reports of transformers, then put them back."""
    from transformers.utils import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
