"""The periods of the UTC calendar."""

from datetime import UTC, datetime

_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_FIRST_MONDAY = 4 * 86_400

PERIODS = (*_SECONDS, "month", "year")


def end_of(period: str, now: float) -> int:
    if seconds := _SECONDS.get(period):
        return int(now) - (int(now) - _FIRST_MONDAY) % seconds + seconds
    today = datetime.fromtimestamp(now, UTC)
    year, month = divmod(today.year * 12 + (today.month if period == "month" else 12), 12)
    return int(datetime(year, month + 1, 1, tzinfo=UTC).timestamp())
