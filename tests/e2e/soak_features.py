"""The second load for test_soak.py: the store, clients, records, search and a mount."""

import gc
import sys
from pathlib import Path

import stress
from coldcall.tooling.local.sqlite import LocalStore
from servers import Issuer
from support import Endpoint

TOOLS = ["measure", "mounted", "measure", "remember", "measure", "mounted"]


def soak(root, log):
    with Issuer() as issuer:
        server = Endpoint(root, issuer.env, data=LocalStore(Path(root, "data")))
        tokens = [issuer.token(sub=f"user-{n}-", exp=2**32) for n in range(20)]
        blocks = []
        for number in range(12_000):
            turn = number // 7 % len(tokens)
            server.token, own = tokens[turn], f"user-{turn}-"
            call = {"name": TOOLS[number % len(TOOLS)], "arguments": {"mark": f"{own}{number}"}}
            seen = server.call("search_tools", {"query": own}).body
            seen += server.call("call_tool", call).body + log.take()
            assert seen.count("user-") == seen.count(own) > 2, seen
            if number % 3000 == 2999:
                gc.collect()
                blocks.append(sys.getallocatedblocks())
    return blocks


if __name__ == "__main__":
    stress.main(soak)
