from datetime import date
from typing import Annotated

from coldcall import Context, Header, prompt, resource, tool


@tool(scopes=["read"], groups=["staff"])
def who(ctx: Context, day: date, region: Annotated[str, Header("Region")] = "é") -> dict:
    """Who."""
    ctx.progress(1)
    return {"who": ctx.caller.subject, "key": ctx.secret("api-key"), "year": day.year}


@tool(confirm="Sure?")
def ask(ctx: Context) -> str:
    """Ask."""
    age, words, roots = ctx.gather(
        lambda: ctx.elicit("Age?", int), lambda: ctx.sample("Hi"), ctx.roots
    )
    return f"{age.action} {age.value} {words.text} {roots[0].uri}"


@tool(background=True)
def slow(ctx: Context) -> str:
    """Slow."""
    return ctx.elicit("Name?", str).value if ctx.can_ask() else "unasked"


@resource("x://{word}")
def echo(word: str) -> str:
    return word


@prompt
def greet(name: str) -> str:
    """Greet."""
    return f"Hello {name}"
