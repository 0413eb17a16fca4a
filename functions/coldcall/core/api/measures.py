"""Checks what a function adds to its call's record. CloudWatch drops a bad record's metrics
without a word, the call's own among them, so a mistake is raised here.
"""

import math
import re
from typing import Any

from coldcall.core import codec
from coldcall.core.codec import Json
from coldcall.core.protocol.request import Request
from coldcall.core.schema import encoding

MAX_METRICS = 50
MAX_VALUES = 100
MAX_FIELD_BYTES = 16_384

_SIZES = [scale + base for scale in ("Kilo", "Mega", "Giga", "Tera") for base in ("bytes", "bits")]
_AMOUNTS = ["Count", "Bytes", "Bits", *_SIZES]
_TIMES = ["Seconds", "Milliseconds", "Microseconds"]
_UNITS = [*_TIMES, "Percent", "None", *_AMOUNTS, *(f"{amount}/Second" for amount in _AMOUNTS)]
_TAKEN = {
    *("message", "service", "request_id", "caller", "client", "method", "revision", "tool", "name"),
    *("task", "outcome", "status", "reason", "duration_ms", "traceparent", "fields", "level"),
    *("identity", "worker", "invalid", "result_bytes"),
    *("Calls", "Errors", "Latency", "TaskDuration"),
}


def add_metric(request: Request, name: str, value: float, unit: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][ -~]{0,254}", name):
        raise ValueError("A metric's name must be ASCII, and start with a letter or digit")
    if name in _TAKEN:
        raise ValueError(f"Every audit record has a {name!r}, so give the metric another name")
    if unit not in _UNITS:
        raise ValueError(f"A metric's unit must be one of {', '.join(_UNITS)}")
    if not hasattr(value, "__float__") or not (math.isfinite(value) and abs(value) < 2**360):
        raise ValueError(f"The value of {name} must be a finite number, and not {value!r:.40}")
    if name not in request.metrics and len(request.metrics) == MAX_METRICS:
        raise ValueError(f"A call can have at most {MAX_METRICS} metrics")
    first_unit, values = request.metrics.setdefault(name, (unit, []))
    if unit != first_unit:
        raise ValueError(f"{name} already has the unit {first_unit} in this call")
    number = float(value) if value % 1 or abs(value) > 2**53 else int(value)
    if values and unit == "Count":
        values[0] += number
    elif len(values) < MAX_VALUES:
        values.append(number)
    else:
        raise ValueError(f"A metric that is not a Count can have {MAX_VALUES} values in a call")


def add_fields(request: Request, fields: dict[str, Any]) -> None:
    try:
        merged: Json = request.fields | encoding.plain(fields)
        size = len(codec.dumps({"fields": merged}))
    except (ValueError, TypeError) as error:
        raise ValueError(f"ctx.audit cannot record that: {error}") from None
    if size > MAX_FIELD_BYTES:
        raise ValueError(f"A call's audit fields can take at most {MAX_FIELD_BYTES} bytes as JSON")
    request.fields = merged
