from coldcall import Context, connection, tool

forge = connection(
    "Forge",
    authorize_url="https://forge.example/authorize",
    token_url="https://forge.example/token",
    client_id="app",
)


@tool(anonymous=True)
def opening_hours() -> str:
    """Opening hours."""
    return "9 to 5"


@tool
def whoami(ctx: Context) -> dict:
    """Whoami."""
    caller = ctx.caller
    return {
        "subject": caller.subject,
        "issuer": caller.claims.get("iss"),
        "email": caller.email,
        "groups": sorted(caller.groups),
        "scopes": sorted(caller.scopes),
    }


@tool(scopes=["read"], groups="*")
def read() -> str:
    """Read."""
    return "read"


@tool(scopes=["write"], groups=["staff"])
def write() -> str:
    """Write."""
    return "written"


@tool(confirm="Sure?")
def wipe() -> str:
    """Wipe."""
    return "wiped"


@tool(background=True)
def slowly() -> str:
    """Slowly."""
    return "done"
