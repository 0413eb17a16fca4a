import time
from pathlib import Path

from coldcall import tool


def _pass_gate(name):
    Path(f"{name}.started").touch()
    while not Path("open").exists():
        time.sleep(0.05)
    return name


@tool
def hold(name: str) -> str:
    """Return once the gate is open."""
    return _pass_gate(name)


@tool(background=True)
def job(name: str) -> str:
    """Finish once the gate is open."""
    return _pass_gate(name)


@tool
def nap(seconds: float) -> str:
    """Sleep."""
    time.sleep(seconds)
    return "rested"
