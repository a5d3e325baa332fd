"""Shortens what Snakemake prints to a line per job. Its log file keeps everything."""

import functools
import logging
from collections.abc import Mapping
from typing import Any

from snakemake.logging import ColorizingTextHandler, logger
from snakemake_interface_logger_plugins.common import LogEvent

_HIDDEN_EVENTS = (LogEvent.WORKFLOW_STARTED, LogEvent.JOB_STARTED, LogEvent.JOB_FINISHED)


class ReportedError(Exception):
    """A job's failure whose cause is in the terminal already."""


def shorten_output(reasons: Mapping[str, str]) -> None:
    """`reasons` says why each outdated job runs, by its first output."""
    for handler in logger.handlers:
        if isinstance(handler, ColorizingTextHandler):
            handler.addFilter(functools.partial(_passes, handler, reasons))


def _passes(handler: logging.Handler, reasons: Mapping[str, str], record: Any) -> bool:
    event, text = getattr(record, "event", None), str(record.msg)
    if event == LogEvent.JOB_INFO:
        line = record.rule_name
        if record.output:
            reason = reasons.get(record.output[0], record.reason.partition(":")[0].lower())
            line += f": {record.output[0]} ({reason})"
    # A cluster job's error has extras, and is shown whole because it brings the job's log.
    elif event == LogEvent.JOB_ERROR and not record.aux:
        line = f"Error in rule {record.rule_name}. Log: {', '.join(record.log)}"
    else:
        reported = event == LogEvent.ERROR and ReportedError.__name__ in text
        return not (reported or event in _HIDDEN_EVENTS or text.startswith("Select jobs"))
    handler.emit(logging.makeLogRecord({"msg": line, "levelname": record.levelname}))
    return False
