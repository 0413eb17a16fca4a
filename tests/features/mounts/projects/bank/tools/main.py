from coldcall import mount

from ._bank import server


def large(amount, dry_run, ctx, limit=100):
    return f"Pay {amount}, {ctx.caller.subject}?" if amount > limit and not dry_run else None


mount(
    server,
    publish={
        "pay": {"confirm": large},
        "prompt:report": {},
        "db://{table}/schema": {},
        "db://audit/{key}": {"groups": ["staff"]},
        "contend": {},
        "leave": {},
        "sub": {},
    },
)
mount(server, prefix="unset_", confirm=lambda: "Sure?", publish={"pay": {"confirm": None}})
