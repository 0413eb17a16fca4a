"""The public API as a user's type checker sees it. Each `ignore` marks what must be refused."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, assert_type

from coldcall import (
    Answer,
    Audio,
    Call,
    Caller,
    Context,
    EmbeddedResource,
    Header,
    Image,
    Message,
    NotFound,
    ProtocolError,
    ResourceLink,
    Root,
    Sample,
    ToolError,
    ToolResult,
    after_call,
    before_call,
    on_error,
    openapi,
    prompt,
    resource,
    tool,
)
from coldcall.testing import Client, Refused, Result


@dataclass
class Trip:
    bags: int


@tool(read_only=True, scopes=["a"], confirm="Sure?")
def book(region: Annotated[str, Header("Region")], ctx: Context) -> int:
    trip = ctx.elicit("When?", Trip)
    assert_type(trip.value, Trip | None)
    print(trip.value.bags)  # type: ignore
    kept: Answer[Trip] = trip
    assert_type(kept.value, Trip | None)
    assert_type(ctx.sample("Why?"), Sample)
    assert_type(ctx.roots(), list[Root])
    assert_type(ctx.caller, Caller)
    assert_type(ctx.shows_apps, bool | None)
    assert_type(ctx.elicit("Sure?", bool), Answer[bool])
    ctx.elicit("Which?", Literal["a", "b"])
    ctx.elicit("Visit", url="https://example.com")
    if not trip:
        raise ToolError(trip.action)
    return trip.value.bags


@tool
async def mixed() -> ToolResult:
    blocks = [Image(b"", "image/png"), Audio(b"", "audio/wav"), ResourceLink("a://b")]
    return ToolResult([*blocks, EmbeddedResource("a://b", "text"), "text"], structured={})


@resource("docs://{name}", cache_seconds=1)
def page(name: str) -> str:
    raise NotFound


@prompt
def review(code: str) -> list[Message]:
    return [Message("user", code)]


@before_call
def before(call: Call) -> None:
    assert_type(call.arguments, dict[str, Any])


@after_call
def after(call: Call, result: object) -> object:
    return result


@on_error
def failed(call: Call, error: Exception) -> None:
    raise ProtocolError("No.", code=1)


openapi("api.yaml", base_url="https://example.com", publish={"list": {"description": "D."}})
tool(readonly=True)  # type: ignore


def use(ctx: Context) -> int:
    assert_type(book("eu", ctx), int)
    book(1, ctx)  # type: ignore
    try:
        client = Client(caller=Caller("sam", scopes={"a"}), answers=[Answer("cancel", None)])
        assert_type(client.call("book", region="eu"), Result)
    except Refused as refused:
        return refused.status
    return 0
