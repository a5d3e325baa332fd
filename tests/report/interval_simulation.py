"""Coverage of the paired interval where the truth is known. Run it to print the table in docs/report.md."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, stdtrit

from patchreid.evaluation.intervals import paired_interval

THRESHOLDS = (0.3, 0.5)


@dataclass(frozen=True)
class World:
    """A method finds a probe if the sum of independent normal effects passes the method's threshold."""

    people: int = 632
    trials: int = 10
    shots: int = 1
    person: float = 0.5
    """How much a person suits one method, in every trial that tests them."""
    training: float = 0.05
    """How much a training set suits one method: a sum over its people, so overlapping sets agree."""
    difficulty: float = 1.0
    noise: float = 0.4

    def truth(self) -> float:
        spread = np.linalg.norm([self.person, self.training, self.difficulty, self.noise])
        first, second = ndtr(-np.array(THRESHOLDS) / spread)
        return first - second

    def draw(self, rng: np.random.Generator) -> tuple[list[np.ndarray], list[np.ndarray]]:
        half = self.people // 2
        ease = self.difficulty * rng.normal(size=self.people) + self.person * rng.normal(
            size=(2, self.people)
        )
        teaching = self.training / np.sqrt(half) * rng.normal(size=(2, self.people))
        differences, people = [], []
        for _ in range(self.trials):
            train, test = np.split(rng.permutation(self.people), [half])
            probes = np.repeat(test, self.shots)
            level = ease[:, probes] + teaching[:, train].sum(axis=1, keepdims=True)
            found = level + self.noise * rng.normal(size=level.shape) > np.array(THRESHOLDS)[:, None]
            differences.append(found[0].astype(float) - found[1])
            people.append(probes)
        return differences, people


def coverage(world: World, repeats: int) -> dict[str, tuple[float, float]]:
    """For each interval, the share that hold the truth and the mean half-width, both in percent."""
    rng, widths, errors = np.random.default_rng(0), {}, []
    for _ in range(repeats):
        differences, people = world.draw(rng)
        ours = paired_interval(differences, people, world.people // 2)
        errors.append(abs(ours.mean - world.truth()))
        widths.setdefault("patchreid", []).append((ours.high - ours.low) / 2)
        if world.trials > 1:
            spread = stdtrit(world.trials - 1, 0.975) * np.std([each.mean() for each in differences], ddof=1)
            widths.setdefault("naive", []).append(spread / np.sqrt(world.trials))
    return {
        name: (100 * np.mean(np.less_equal(errors, own)), 100 * np.mean(own)) for name, own in widths.items()
    }


WORLDS = {
    "632 people, 10 trials": World(),
    "no training-set effect": World(training=0),
    "strong training-set effect": World(training=0.15),
    "no person effect": World(person=0),
    "3 trials": World(trials=3),
    "1 trial": World(trials=1),
    "1 trial, no training-set effect": World(trials=1, training=0),
    "192 people, 4 probes each": World(people=192, shots=4),
    "80 people, 3 trials": World(people=80, trials=3),
    "10 people": World(people=10),
}

if __name__ == "__main__":
    for name, world in WORLDS.items():
        cells = (f"{held:.1f}% (±{width:.1f})" for held, width in coverage(world, 2000).values())
        print(f"| {name} | {' | '.join(cells)} |")
