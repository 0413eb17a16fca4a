from typing import Annotated, Literal, TypedDict

from msgspec import Meta

from coldcall import tool


class AAndB(TypedDict):
    a: int
    b: str


class OnlyB(TypedDict):
    b: int


@tool
def wider_type(x: float, y: int = 0) -> None:
    """Doc."""


@tool(title="T")
def more_choices(x: Literal["a", "b"] | int) -> None:
    """Doc."""


@tool
def higher_limit(x: Annotated[int, Meta(le=6), "Doc"]) -> None:
    """Doc."""


@tool
def more_results() -> AAndB:
    """Doc."""


@tool(name="g")
def renamed() -> None:
    """Doc."""


@tool
def now_required(x: int) -> None:
    """Doc."""


@tool
def parameter_removed() -> None:
    """Doc."""


@tool
def narrower_items(x: list[int]) -> None:
    """Doc."""


@tool
def fewer_choices(x: Literal["a"]) -> None:
    """Doc."""


@tool
def new_limit(x: Annotated[str, Meta(max_length=5)]) -> None:
    """Doc."""


@tool
def result_removed() -> OnlyB:
    """Doc."""


@tool
def nullable_result() -> int | None:
    """Doc."""


@tool(scopes=["s"])
def new_scope() -> None:
    """Doc."""


@tool(groups=["a", "b"])
def new_group() -> None:
    """Doc."""


@tool
def group_removed() -> None:
    """Doc."""


@tool(anonymous=True)
def opened() -> None:
    """Doc."""


@tool
def unconfirmed() -> None:
    """Doc."""


@tool(rate_limit="1/minute")
def higher_rate() -> None:
    """Doc."""
