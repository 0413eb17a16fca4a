from coldcall import tool


@tool
def f(a, b: complex): ...
