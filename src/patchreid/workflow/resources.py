"""The memory and time that a job asks for."""

from patchreid.workflow.job import Job


def memory_mb(job: Job) -> int:
    return 1000


def minutes(job: Job) -> int:
    return 10
