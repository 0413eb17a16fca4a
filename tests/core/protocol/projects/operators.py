from typing import Any

from coldcall import resource


@resource("dotted://{a}.{b}", name="dotted")
@resource("fragment://{a}.txt{#b}", name="fragment")
@resource("reserved://{+a}/{b}", name="reserved")
@resource("segments://h{/a,b}", name="segments")
@resource("exploded://h{/a*}{?b}", name="exploded")
@resource("matrix://h{;a}{.b}", name="matrix")
@resource("continued://h?a={a}{&b}", name="continued")
def values(a: Any, b: Any = None):
    return repr([a, b])


@resource("x://{a}-{b}-{c}-{d}-{e}.x")
def dashed(a: str, b: str, c: str, d: str, e: str): ...
