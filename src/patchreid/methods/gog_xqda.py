"""GOG-XQDA: Matsukawa et al.'s descriptor under Liao et al.'s metric."""

from collections.abc import Callable

from patchreid.arrays import Arrays
from patchreid.features.gog import SPACE_BOUNDS
from patchreid.methods.contract import Learned, Method, Part, generator
from patchreid.methods.embeddings import EmbeddingScorer
from patchreid.methods.gog import GOG
from patchreid.methods.images import Images, Training
from patchreid.metrics.xqda import embed_xqda, fit_xqda
from patchreid.settings import Settings


def _fit(training: Training, learned: Learned, settings: Settings) -> Arrays:
    training = training.at_most(settings.xqda.max_images, generator(settings, "xqda"))
    features = training.probes["gog"], training.gallery["gog"]
    return fit_xqda(
        *features, training.same, training.different, bounds=SPACE_BOUNDS, ridge=settings.xqda.ridge
    )


def _encoder(learned: Learned, settings: Settings) -> Callable[[Images], Arrays]:
    return lambda images: {"xqda_embedding": embed_xqda(learned["xqda"], images["gog"], images.side)}


XQDA = Part(
    name="xqda",
    module=__name__,
    settings=("seed", "xqda"),
    needs=(GOG,),
    arrays=("xqda_embedding",),
    fit=_fit,
    encoder=_encoder,
    encodes="test",
)
GOG_XQDA = Method(
    name="GOG-XQDA",
    module=__name__,
    needs=(XQDA,),
    scorer=lambda learned, settings: EmbeddingScorer("xqda_embedding"),
    gallery_arrays=XQDA.arrays,
)
