from coldcall import Context, resource

PUBLIC = {"cache_seconds": 60, "cache_scope": "public"}


@resource("cached://me", **PUBLIC)
def me(ctx: Context) -> str:
    return f"Hello, {ctx.caller.subject}"


@resource("cached://notes/{name}", anonymous=True, **PUBLIC)
def note(name: str, context: Context | None = None) -> str:
    return name


@resource("cached://mine", cache_seconds=60)
def mine(ctx: Context) -> str:
    return f"Hello, {ctx.caller.subject}"


@resource("cached://readme", **PUBLIC)
def readme() -> str:
    return "Hello"
