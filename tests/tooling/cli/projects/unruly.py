import os
import subprocess
import sys

from coldcall import ToolError, tool


@tool(description="Has \x9b2J, \x7f and \u202e in it, and é.")
def echo(text: str) -> str:
    return text


@tool
def refuse(text: str) -> None:
    """Fail on purpose."""
    raise ToolError(text)


@tool
def crash(text: str) -> None:
    """Fail by accident."""
    raise ValueError(text)


@tool
def shout(text: str) -> str:
    """Print in every way there is."""
    print("print", text)
    print("stderr", text, file=sys.stderr)
    os.write(1, f"descriptor {text}\n".encode())
    subprocess.run(["echo", "child", text], check=True)
    return "done"


@tool
def last_words(text: str) -> None:
    """Print, and end the process."""
    print(text, flush=True)
    os._exit(3)


@tool
def use_stdout() -> str:
    """Use what a real standard output has."""
    sys.stdout.reconfigure(line_buffering=True)
    sys.stdout.buffer.write("some bytes\n".encode(sys.stdout.encoding, sys.stdout.errors))
    sys.stdout.writelines(["some ", "lines\n"])
    return f"{sys.stdout.writable()} {sys.stdout.mode}"
