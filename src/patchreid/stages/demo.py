"""Draws the synthetic dataset."""

from patchreid.datasets.demo import write_demo
from patchreid.stages.task import Task


def demo(task: Task, people: int, offset: int) -> None:
    write_demo(task.outputs[0], people, offset=offset)
