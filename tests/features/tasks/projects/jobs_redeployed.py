"""A later jobs.py, in which `safe` is named `other` and `text` is named `word`."""

from coldcall import Context, tool


@tool(name="other", background=True, idempotent=True)
@tool(background=True)
def job(ctx: Context, word: str = "") -> dict[str, str]:
    """Return the word, and who sent it."""
    return {"text": word, "by": ctx.caller.subject or ""}
