"""`coldcall stats`: for each tool, how it is used and why it fails."""

import json
import sys
from argparse import Namespace
from collections import Counter, defaultdict

from coldcall.core.aws.telemetry import NOT_FAILURES
from coldcall.core.codec import Json
from coldcall.tooling.cli import lines, logs


class Tally:
    def __init__(self) -> None:
        self._calls = 0
        self._users: set[str] = set()
        self._failures, self._invalid = Counter[str](), Counter[str]()
        self._times, self._sizes = Counter[float](), Counter[float]()

    def add(self, record: Json) -> None:
        """A task is one call, whose time and result are the worker's."""
        self._calls += "worker" not in record and record["outcome"] != "input_required"
        if "caller" in record:
            self._users.add(json.dumps([record["caller"], record.get("identity")]))
        if record["outcome"] not in NOT_FAILURES:
            self._failures[record["outcome"]] += 1
        self._invalid.update(record.get("invalid", ()))
        if record["outcome"] == "ok" and ("worker" in record or "task" not in record):
            self._times[round(record["duration_ms"])] += 1
            self._sizes[record.get("result_bytes", 0)] += 1

    def summary(self) -> Json:
        return {
            "calls": self._calls,
            "users": len(self._users),
            "failures": dict(self._failures.most_common()),
            "duration_ms": _spread(self._times),
            "result_bytes": _spread(self._sizes),
            "invalid": dict(self._invalid.most_common()),
        }


def stats(options: Namespace) -> None:
    tallies = defaultdict[str, Tally](Tally)
    for line in logs.audits(options)(logs.start_of(options.since)):
        if "tool" in (record := line.record):
            tallies[record["tool"]].add(record)
    found = {tool: tally.summary() for tool, tally in sorted(tallies.items())}
    if options.json:
        print(json.dumps(found, indent=2))
    elif not found:
        print(f"No calls in the last {options.since}. --since looks further back.", file=sys.stderr)
    else:
        heading = "TOOL", "CALLS", "USERS", "MS p50/p95", "BYTES p50/p95", "FAILURES", "INVALID"
        busiest = sorted(found, key=lambda tool: -found[tool]["calls"])
        lines.table(heading, [_row(tool, found[tool]) for tool in busiest])


def _spread(counts: Counter[float]) -> Json:
    ordered = sorted(counts.elements())
    ranks = {"p50": 50, "p95": 95} if ordered else {}
    return {name: ordered[-(-len(ordered) * rank // 100) - 1] for name, rank in ranks.items()}


def _row(tool: str, summary: Json) -> tuple[str, ...]:
    spreads = ["/".join(map(str, summary[n].values())) for n in ("duration_ms", "result_bytes")]
    counted = [
        ", ".join(f"{name} {count}" for name, count in list(summary[member].items())[:most])
        for member, most in (("failures", 9), ("invalid", 3))
    ]
    return tool, str(summary["calls"]), str(summary["users"]), *spreads, *counted
