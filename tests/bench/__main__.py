"""`make bench`: cold starts, warm requests and memory, beside three other servers."""

import argparse
import json
import subprocess
import tempfile
import time
from collections import defaultdict
from functools import cache, partial
from pathlib import Path

from bench import contenders, fan_out, mounts, report, search
from bench.network import KEY, Network, certify
from coldcall import Caller
from coldcall.core.clock.refreshing import Refreshing
from coldcall.core.environment import Environment
from coldcall.features.login.tokens import AccessTokens
from coldcall.tooling.local.events import http_event
from servers import URL
from support import LEGACY, MODERN, request

COUNTS = (1, 200, 2000)
MOUNTED = {"mounts": ["object", "command"], "object": ["object"], "command": ["command"]}
STACK = {
    "COLDCALL_TABLE": "tasks",
    "COLDCALL_QUEUE_URL": "queue",
    "COLDCALL_STATE_SECRET_ID": "state",
    "COLDCALL_KEY_SECRET_ID": "key",
}
QUIET = {
    "AWS_LAMBDA_INITIALIZATION_TYPE": "on-demand",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_DEFAULT_REGION": "us-east-1",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "FASTMCP_TELEMETRY_MODE": "off",
    "FASTMCP_LOG_LEVEL": "ERROR",
}


def case(name, method, params, tokens=(), repeat=1, **expected):
    revision = LEGACY[-1] if name.startswith("awslabs") else MODERN
    message, headers = request(method, params, revision, {"elicitation": {}})
    headers |= {"Host": "127.0.0.1:80", "Accept": "application/json, text/event-stream"}
    headers |= {"Mcp-Session-Id": "open"} if "sessions" in name else {}
    bearers = [{"Authorization": f"Bearer {token}"} for token in tokens] or [{}]
    events = [
        http_event("POST", "/mcp", (headers | b).items(), json.dumps(message)) for b in bearers
    ]
    return {"events": events, "repeat": repeat, **expected}


def plan_for(name, count, tokens, warm=True):
    params = {"name": "tool_0", "arguments": contenders.ARGUMENTS}
    call = partial(case, name, "tools/call", params, text="a 3 2")
    plan = {"first": call(tokens[:1]), "warm": {}}
    if warm and count == 200:
        visible = sum(not contenders.is_hidden(n) for n in range(count)) + 3
        listed = visible if name == "coldcall" else count
        plan["warm"]["call"] = call(tokens[:1], 300)
        plan["warm"]["list"] = case(name, "tools/list", {}, tokens[:1], 30, tools=listed)
        plan["warm"] |= {"new token": call(tokens[1:])} if tokens else {}
    return plan


@cache
def own_tokens():
    """As the default stack issues them, and what it is given to check them with."""
    env = {"COLDCALL_AUTH": "cognito", "COLDCALL_URL": URL, "COLDCALL_LOGIN_CLIENT_ID": "app"}
    env |= {"COLDCALL_LOGIN_ISSUER": "https://pool.example", "COLDCALL_DATA_KEY": "d"}
    issuer, soon = AccessTokens(Environment(env), Refreshing(lambda: ["d"])), time.monotonic() + 9
    claims = {"iss": "https://pool.example", "email": "ada@example.com", "email_verified": True}
    tokens = [issuer.issue(Caller("ada", "app", claims=claims), soon, exp=2**32) for _ in range(51)]
    return tokens, env | {"COLDCALL_PUBLIC_KEYS": json.dumps({"keys": issuer.published(soon)})}


def variants(name, count, near, far):
    """By label, the plan and the environment. `far` adds 20 ms to every round trip."""

    def cold(tool, token, arguments=None, **expected):
        params = {"name": tool, "arguments": arguments or {}}
        return {"first": case(name, "tools/call", params, [token], **expected), "warm": {}}

    found = {name: (plan_for(name, count, []), {"COLDCALL_AUTH": "none"})}
    if "sessions" in name:
        plan = plan_for(name, count, [], warm=False)
        return {name: (plan, near.env), f"{name}, far": (plan, far.env)}
    if name == "coldcall":
        tokens, env = own_tokens()
        found["coldcall, own token"] = plan_for(name, count, tokens), env
    if (name, count) == ("coldcall", 200):
        typed = cold("typed", "", contenders.TYPED_ARGUMENTS, text="1 RED 2030")
        found["coldcall, own token, far"] = plan_for(name, count, tokens, False), far.env | env
        found["coldcall, typed"] = typed, found[name][1]
        for suffix, network in ("", near), (", far", far):
            token, env = network.token(exp=2**32), network.env | STACK
            default = env | own_tokens()[1]
            plain = cold("tool_0", token, contenders.ARGUMENTS, text="a 3 2")
            keyed = cold("tool_0", KEY, contenders.ARGUMENTS, text="a 3 2")
            known = env | {"COLDCALL_JWKS_URL": network.metadata["jwks_uri"]}
            found[f"coldcall, token{suffix}"] = plain, env
            found[f"coldcall, key URL{suffix}"] = plain, known
            found[f"coldcall, limit{suffix}"] = cold("limited", tokens[0], text="counted"), default
            found[f"coldcall, question{suffix}"] = (
                cold("confirmed", tokens[0], part="Go ahead?"),
                default,
            )
            found[f"coldcall, key{suffix}"] = keyed, env | {"COLDCALL_AUTH": "key"}
    return found


def prepare(scratch, names, counts, near, far):
    """By label and number of tools: the interpreter, the plan and the environment."""
    runs = {}
    for count in counts:
        for name in names if count == 200 else [n for n in names if "sessions" not in n]:
            folder = scratch / f"{name}-{count}"
            make = contenders.ours if name == "coldcall" else partial(contenders.peer, name)
            python, module = make(count, folder)
            for label, (plan, env) in variants(name, count, near, far).items():
                plan = plan | {"folder": str(folder), "module": module}
                runs[label, count] = python, plan, QUIET | env | {"LAMBDA_TASK_ROOT": str(folder)}
    return runs


def measure(scratch, python, plan, env):
    (scratch / "plan").write_text(json.dumps(plan))
    probe = [python, "-B", "-P", Path(__file__).with_name("probe.py"), "plan", "figures"]
    with (scratch / "log").open("w") as log:
        subprocess.run(probe, cwd=scratch, env=env | {"HOME": str(scratch)}, stdout=log, check=True)
    return json.loads((scratch / "figures").read_text())


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--chart", type=Path, help="write the chart here, as SVG")
    parser.add_argument("--quick", action="store_true", help="only the ratios to awslabs")
    parser.add_argument("--only", choices=MOUNTED, help="measure a mounted server instead")
    parser.add_argument("--search", type=Path, help="measure search instead, on this sample")
    parser.add_argument("--events", action="store_true", help="measure a fan-out instead")
    options = parser.parse_args()

    if options.events:
        with tempfile.TemporaryDirectory() as scratch:
            print(fan_out.table(Path(scratch)))
        return

    if options.search:
        sample = json.loads(options.search.read_bytes())
        with tempfile.TemporaryDirectory() as scratch:
            print(search.recall(Path(scratch), sample), end="\n\n", flush=True)
            print(search.speed(Path(scratch), sample, options.rounds, measure, QUIET))
        return

    if options.only:
        with tempfile.TemporaryDirectory() as scratch:
            for kind in MOUNTED[options.only]:
                print(
                    mounts.compare(kind, Path(scratch), options.rounds, measure, QUIET), end="\n\n"
                )
        return

    samples, names = defaultdict(list), ["coldcall", *contenders.PEERS]
    names, counts = (names[:3], [200]) if options.quick else (names, COUNTS)
    with tempfile.TemporaryDirectory() as scratch:
        tls = certify(Path(scratch))
        with Network(*tls, 0) as near, Network(*tls, 0.02) as far:
            runs = prepare(Path(scratch), names, counts, near, far)
            for round_ in range(options.rounds + 1):
                for key, run in runs.items():
                    for figure, value in measure(Path(scratch), *run).items():
                        if round_:  # The first round only fills the file cache.
                            samples[*key, figure].append(value)
    print(report.ratios(samples))
    if not options.quick:
        print(f"\n{report.times(samples, COUNTS)}")
    if options.chart:
        options.chart.write_text(report.chart(samples))


main()
