import os
import sys
import time
from pathlib import Path

from coldcall import Context, resource, tool

print("noise at import")


@tool
def noisy() -> str:
    "Noisy."
    print("noise")
    os.system("echo noise")
    os.write(1, b"noise")
    return sys.stdin.read() + "quiet"


@tool
def wait(ctx: Context, path: str, polite: bool = True) -> str:
    "Runs until it is cancelled."
    ctx.progress(1)
    try:
        while not (polite and ctx.cancelled):
            time.sleep(0.01)
    finally:
        Path(path).touch()


@tool
def ask(ctx: Context) -> str:
    "Ask."
    ctx.log_to_client("hello", "info")
    return ctx.roots()[0].uri


@resource("x://note")
def note() -> str:
    return Path("note.txt").read_text()
