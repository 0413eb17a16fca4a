from typing import Annotated, Literal, TypedDict

from msgspec import Meta

from coldcall import tool


class OnlyA(TypedDict):
    a: int


@tool
def wider_type(x: int) -> None:
    """Doc."""


@tool
def more_choices(x: Literal["a"]) -> None:
    """Doc."""


@tool
def higher_limit(x: Annotated[int, Meta(le=5)]) -> None:
    """Doc."""


@tool
def more_results() -> OnlyA:
    """Doc."""


@tool
def renamed() -> None:
    """Doc."""


@tool
def now_required(x: int = 0) -> None:
    """Doc."""


@tool
def parameter_removed(x: int = 0) -> None:
    """Doc."""


@tool
def narrower_items(x: list[float]) -> None:
    """Doc."""


@tool
def fewer_choices(x: Literal["a", "b"]) -> None:
    """Doc."""


@tool
def new_limit(x: str) -> None:
    """Doc."""


@tool
def result_removed() -> OnlyA:
    """Doc."""


@tool
def nullable_result() -> int:
    """Doc."""


@tool
def new_scope() -> None:
    """Doc."""


@tool(groups=["a"])
def new_group() -> None:
    """Doc."""


@tool(groups=["a"])
def group_removed() -> None:
    """Doc."""


@tool
def opened() -> None:
    """Doc."""


@tool(confirm="Sure?")
def unconfirmed() -> None:
    """Doc."""


@tool(rate_limit="1/hour")
def higher_rate() -> None:
    """Doc."""
