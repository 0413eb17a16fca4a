"""What may differ between callers is never offered to a shared cache."""

import re

from support import problems


def test_a_resource_that_takes_a_context_is_cached_privately(serve):
    server = serve("cached")
    names = ["me", "notes/a", "mine", "readme"]
    results = [server.rpc("resources/read", {"uri": f"cached://{name}"}).result for name in names]
    assert [result["cacheScope"] for result in results] == ["private"] * 3 + ["public"]
    assert {result["ttlMs"] for result in results} == {60_000}


def test_the_build_says_so(project):
    found = "\n".join(problems(project("cached")))
    assert re.findall(r"warning: resource (\w+): it takes a Context", found) == ["me", "note"]
