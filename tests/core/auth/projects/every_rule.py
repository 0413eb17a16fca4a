from itertools import product

from coldcall import prompt, resource, tool

for n, (scopes, groups) in enumerate(product(["", "a", "ab"], ["", "b", "bc"])):
    rules = {"groups": [*groups] or "*", "name": f"n{n}", "description": "D"}
    rules |= {"scopes": [*scopes]} if scopes else {}
    for declare in tool(**rules), prompt(**rules), resource(f"x://n{n}", **rules):
        declare(lambda: "ran")
tool(name="open", description="D", anonymous=True)(lambda: "ran")
