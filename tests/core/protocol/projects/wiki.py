"""Open templates that overlap closed entries."""

from datetime import date, datetime
from decimal import Decimal
from typing import Annotated
from uuid import UUID

from pydantic import StringConstraints

from coldcall import resource

HR = {"groups": ["hr"]}


@resource("wiki://{+page}{?lang}", anonymous=True, cache_seconds=60, cache_scope="public")
def page(page: str, lang: str = "en") -> str:
    return f"open {page} {lang}"


@resource("wiki://team/{page}")
def team(page: str) -> str:
    return f"team {page}"


@resource("wiki://hr/{page}", **HR)
def hr(page: str) -> str:
    return f"hr {page}"


@resource("wiki://hr/menu", anonymous=True)
@resource("wiki://salaries", **HR)
@resource("wiki://drafts?lang=xx", **HR)
@resource("invoice://1", **HR)
@resource("price://1.50", **HR)
@resource("ratio://2", **HR)
@resource("case://ABCDEF00-0000-0000-0000-000000000000", **HR)
@resource("day://2030-01-31", **HR)
@resource("report://all?kind=pay", **HR)
@resource("flag://true", **HR)
@resource("either://1", **HR)
@resource("at://2030-01-01T00:00:00Z", **HR)
def fixed() -> str:
    return "fixed"


@resource("ratio://7{/part*}", **HR)
@resource("invoice://7/{part}", **HR)
def seventh(part: str | list[str]) -> str:
    return "closed"


@resource("invoice://{n}")
@resource("invoice://{n}/{part}")
def invoice(n: int, part: str = "") -> str:
    return f"open {n}"


@resource("price://{n}")
def price(n: Decimal) -> str:
    return "open"


@resource("either://{n}")
def either(n: int | float) -> str:
    return "open"


@resource("at://{when}")
def at(when: datetime) -> str:
    return "open"


@resource("trimmed://{+page}")
def trimmed(page: Annotated[str, StringConstraints(strip_whitespace=True)]) -> str:
    return page


@resource("ratio://{n}/{part}")
@resource("ratio://{n}")
def ratio(n: float, part: str = "") -> str:
    return "open"


@resource("case://{id}")
def case(id: UUID) -> str:
    return "open"


@resource("day://{day}")
def day(day: date) -> str:
    return "open"


@resource("flag://{on}")
def flag(on: bool) -> str:
    return "open"


@resource("report://all{?kind,size}")
def report(kind: str = "pay", size: int = 1) -> str:
    return "open"


@resource("logs://app{/parts*}")
@resource("bundle://{parts}")
@resource("search://all{?parts*}")
def joined(parts: list[str] = ()) -> str:
    return "/".join(parts)


@resource("files://{names}")
def files(names: dict[str, str]) -> str:
    return "open"
