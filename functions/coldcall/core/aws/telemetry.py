"""The operator's log, and one record per request that is both its audit line and its metrics."""

import sys
import time
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import orjson

from coldcall.core import codec
from coldcall.core.codec import Json

if TYPE_CHECKING:
    from aws_lambda_powertools import Logger

NOT_FAILURES = frozenset({"ok", "input_required", "task", "cancelled"})


def _embedded_metrics(units: dict[str, str], of_tool: bool = True) -> orjson.Fragment:
    metrics = [{"Name": name, "Unit": unit} for name, unit in units.items()]
    # Each value counts for its tool, and again for the whole service, which the alarms watch.
    dimensions = [["service", "tool"], ["service"]] if of_tool else [["service"]]
    directive = {"Namespace": "coldcall", "Dimensions": dimensions, "Metrics": metrics}
    return orjson.Fragment(codec.dumps(directive))


_OF_A_CALL = _embedded_metrics({"Calls": "Count", "Errors": "Count", "Latency": "Milliseconds"})
_OF_A_TASK = _embedded_metrics({"Errors": "Count", "TaskDuration": "Milliseconds"})


class _Stdout:
    """Whatever `sys.stdout` is at the time of writing, so that a test can capture the log."""

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.stdout, name)


class Telemetry:
    def __init__(self, service: str) -> None:
        self._service = service

    def logger(self) -> "Logger":
        return self._logger

    def report(self, request_id: str) -> None:
        self._logger.exception("The request failed", request_id=request_id)

    def audit(self, record: Json) -> None:
        """A failed tool is an HTTP 200, so the gateway's own metrics never show it."""
        line: Json = {"message": "audit", "service": self._service}
        for name, value in record.items():
            if value is not None:
                line[name] = value
        metrics = []
        if "tool" in line:
            line["Errors"] = int(line["outcome"] not in NOT_FAILURES)
            if "worker" in line:  # The call that started it has been counted.
                line["TaskDuration"], metrics = line["duration_ms"], [_OF_A_TASK]
            else:
                line["Calls"], line["Latency"], metrics = 1, line["duration_ms"], [_OF_A_CALL]
        if own := line.pop("metrics", None):
            line |= {name: v[0] if len(v) == 1 else v for name, (_, v) in own.items()}
            metrics.append(_embedded_metrics({name: own[name][0] for name in own}, "tool" in line))
        if metrics:
            line["_aws"] = {"Timestamp": int(time.time() * 1000), "CloudWatchMetrics": metrics}
        sys.stdout.write(codec.dumps(line, orjson.OPT_APPEND_NEWLINE).decode())
        sys.stdout.flush()

    @cached_property
    def _logger(self) -> "Logger":
        # Importing Powertools adds two fifths to a cold start, so it waits for something to log.
        # That is also why `audit` writes CloudWatch's embedded metric format itself.
        from aws_lambda_powertools import Logger

        return Logger(service=self._service, stream=cast(Any, _Stdout()))
