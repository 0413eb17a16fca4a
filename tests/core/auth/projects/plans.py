from coldcall import Caller, Context, authenticate, tool

ODD = {
    "text": "ada",
    "nobody": Caller(),
    "one-group": Caller("ada", groups="pro"),
    "forged": Caller("ada", claims={"iss": "https://other.example"}),
}


@authenticate
async def who(token: str, verified: Caller | None) -> Caller | None:
    if token == "crash":
        raise SystemExit("the password is hunter2")
    if verified is None:
        return Caller("ada", groups=["pro"]) if token == "key-of-ada" else ODD.get(token)
    if verified.subject == "mallory":
        return Caller("ada", verified.client_id)
    return None if verified.subject == "revoked" else verified.replace(groups=["free"])


@tool
def whoami(ctx: Context) -> list:
    """Whoami."""
    return [ctx.caller.subject, ctx.caller.claims.get("iss"), *ctx.caller.groups]


@tool(confirm="Sure?")
def wipe() -> str:
    """Wipe."""
    return "wiped"
