"""Drawing a cartoon pedestrian in front of a cluttered street."""

from dataclasses import dataclass
from random import Random

from PIL import Image, ImageDraw

HEIGHT, WIDTH = 128, 48
_OVERSAMPLING = 2

Colour = tuple[int, ...]

# Few colours, shared by everyone, so that many people look alike.
_TOPS = ((178, 62, 58), (58, 92, 156), (70, 126, 88), (222, 218, 208), (52, 54, 62), (214, 168, 70))
_TROUSERS = ((52, 68, 106), (44, 44, 50), (150, 132, 102), (108, 110, 116))
_SKINS = ((234, 194, 164), (202, 152, 114), (136, 94, 66))
_HAIRS = ((36, 30, 28), (92, 60, 38), (186, 150, 86))
_BAGS = ((112, 72, 44), (36, 36, 42), (196, 92, 48))
_STREET = (
    (150, 150, 146),
    (178, 168, 150),
    (112, 134, 104),
    (156, 120, 104),
    (130, 146, 166),
    (196, 196, 192),
)
_SHOES = (34, 32, 34)


@dataclass(frozen=True)
class Outfit:
    """What stays the same in every picture of a person."""

    skin: Colour
    hair: Colour
    long_hair: bool
    top: Colour
    accent: Colour
    pattern: str
    short_sleeves: bool
    trousers: Colour
    shorts: bool
    bag: Colour | None
    half_width: float
    waist: float


def choose_outfit(random: Random) -> Outfit:
    top, accent = random.sample(_TOPS, 2)
    return Outfit(
        skin=random.choice(_SKINS),
        hair=random.choice(_HAIRS),
        long_hair=random.random() < 0.35,
        top=_vary(top, random, 10),
        accent=accent,
        pattern=random.choice(("plain", "plain", "stripes", "logo", "jacket")),
        short_sleeves=random.random() < 0.35,
        trousers=_vary(random.choice(_TROUSERS), random, 8),
        shorts=random.random() < 0.15,
        bag=random.choice(_BAGS) if random.random() < 0.35 else None,
        half_width=random.uniform(9, 11),
        waist=random.uniform(60, 66),
    )


def draw_scene(outfit: Outfit, random: Random, offset: tuple[float, float]) -> Image.Image:
    """One picture, with its own background and pose. `offset` moves the person (down, right) in pixels."""
    image = Image.new("RGB", (WIDTH * _OVERSAMPLING, HEIGHT * _OVERSAMPLING), random.choice(_STREET))
    canvas = ImageDraw.Draw(image)
    _draw_street(_Pen(canvas, 0, 0), random)
    x = WIDTH / 2 + offset[1] + random.uniform(-3, 3)
    y = offset[0] + random.uniform(-2, 2)
    pen = _Pen(canvas, x, y, scale=random.uniform(0.96, 1.03))
    _draw_legs(pen, outfit, random)
    _draw_torso(pen, outfit, random)
    _draw_head(pen, outfit, random)
    if outfit.bag:
        _draw_bag(pen, outfit, outfit.bag, side=random.choice((-1, 1)))
    return image.reduce(_OVERSAMPLING)


@dataclass(frozen=True)
class _Pen:
    """Draws in final pixels, measured from (x, y). Points are given as x0, y0, x1, y1 and so on."""

    canvas: ImageDraw.ImageDraw
    x: float
    y: float
    scale: float = 1.0

    def box(self, colour: Colour, *points: float) -> None:
        self.canvas.rectangle(self._place(points), colour)

    def oval(self, colour: Colour, *points: float) -> None:
        self.canvas.ellipse(self._place(points), colour)

    def shape(self, colour: Colour, *points: float) -> None:
        self.canvas.polygon(self._place(points), colour)

    def limb(self, colour: Colour, width: float, *points: float) -> None:
        self.canvas.line(self._place(points), colour, round(width * self.scale * _OVERSAMPLING))

    def _place(self, points: tuple[float, ...]) -> list[float]:
        origin = (self.x, self.y)
        return [(origin[i % 2] + value * self.scale) * _OVERSAMPLING for i, value in enumerate(points)]


def _draw_street(pen: _Pen, random: Random) -> None:
    horizon = random.uniform(45, 95)
    for _ in range(7):
        x, y = random.uniform(-10, WIDTH), random.uniform(-10, horizon)
        draw = random.choice((pen.box, pen.box, pen.oval))
        colour = _vary(random.choice(_STREET), random, 18)
        draw(colour, x, y, x + random.uniform(4, 24), y + random.uniform(8, 44))
    ground = _vary(random.choice(_STREET[:2]), random, 10)
    pen.box(ground, 0, horizon, WIDTH, HEIGHT)
    for _ in range(2):
        y = random.uniform(horizon, HEIGHT)
        pen.limb(_shade(ground, random.uniform(0.8, 1.2)), 1.5, 0, y, WIDTH, y + random.uniform(-8, 8))


def _draw_legs(pen: _Pen, outfit: Outfit, random: Random) -> None:
    for side in (-1, 1):
        hip = side * (outfit.half_width - 5.5)
        foot, sole = hip + side * random.uniform(-1, 6), random.uniform(108, 113)
        knee = (hip + foot) / 2 + random.uniform(-1, 1)
        cloth = _shade(outfit.trousers, random.uniform(0.88, 1.08))
        pen.limb(outfit.skin if outfit.shorts else cloth, 6.5, knee, 84, foot, sole - 2)
        pen.limb(cloth, 8.5, hip, outfit.waist - 2, knee, 87)
        pen.oval(_SHOES, foot - 4 + side, sole - 3, foot + 4 + side, sole + 2)


def _draw_torso(pen: _Pen, outfit: Outfit, random: Random) -> None:
    half, waist = outfit.half_width, outfit.waist
    pen.shape(outfit.top, -3, 22, 3, 22, half + 1, 26, half - 1, waist, 1 - half, waist, -half - 1, 26)
    turn = random.uniform(-3, 3)
    if outfit.pattern == "stripes":
        for y in range(30, int(waist) - 3, 8):
            pen.box(outfit.accent, 1 - half, y, half - 1, y + 3)
    elif outfit.pattern == "logo":
        pen.oval(outfit.accent, turn - 4, 33, turn + 4, 43)
    elif outfit.pattern == "jacket":
        pen.box(outfit.accent, turn - 2.5, 24, turn + 2.5, waist)
    for side in (-1, 1):
        elbow = side * (half + random.uniform(1.5, 3.5))
        hand, reach = elbow + random.uniform(-3, 3), random.uniform(58, 64)
        sleeve = _shade(outfit.top, random.uniform(0.78, 0.94))
        pen.limb(outfit.skin if outfit.short_sleeves else sleeve, 4, elbow, 42, hand, reach)
        pen.limb(sleeve, 5, side * (half - 0.5), 26, elbow, 44)
        pen.oval(outfit.skin, hand - 2, reach - 1, hand + 2, reach + 4)


def _draw_head(pen: _Pen, outfit: Outfit, random: Random) -> None:
    turn = random.uniform(-1.5, 1.5)
    pen.oval(outfit.hair, -7, 4, 7, 17)
    if outfit.long_hair:
        for side in (-1, 1):
            pen.limb(outfit.hair, 4, side * 5, 10, side * 6, 29)
    pen.box(_shade(outfit.skin, 0.88), -2, 18, 2, 24)
    pen.oval(outfit.skin, turn - 5, 8.5, turn + 5, 21)
    for eye in (1.5 * turn - 2.2, 1.5 * turn + 2.2):
        pen.box(_SHOES, eye - 0.3, 13.5, eye + 0.3, 14.3)


def _draw_bag(pen: _Pen, outfit: Outfit, colour: Colour, side: int) -> None:
    x = side * (outfit.half_width + 1)
    pen.limb(colour, 1.5, -side * 6, 24, x, 56)
    pen.box(colour, x - 5, 54, x + 5, 69)


def _vary(colour: Colour, random: Random, spread: float) -> Colour:
    return tuple(round(value + random.uniform(-spread, spread)) for value in colour)


def _shade(colour: Colour, factor: float) -> Colour:
    return tuple(min(255, round(value * factor)) for value in colour)
