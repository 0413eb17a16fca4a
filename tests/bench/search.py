"""Tool search: recall on a labelled sample, and speed with 2,000 tools beside FastMCP's."""

import contextlib
import json
import shutil
import statistics
from collections import defaultdict

from bench import contenders, report
from coldcall.testing import Client
from coldcall.tooling.local.events import http_event
from support import REPOSITORY, coldcall, request
from toolchain import python_bin

KINDS = "words", "meaning"
COUNT = 2000
FUNCTIONS = """import json
from pathlib import Path

for name, description in json.loads(Path(__file__).with_name("tools.json").read_text()).items():
    def function(text: str = "") -> str:
        return text

    tool(name=name, description=description)(function)
"""
FASTMCP = f"""from fastmcp import FastMCP
from fastmcp.server.transforms.search import BM25SearchTransform

server = FastMCP("bench", transforms=[BM25SearchTransform()])
tool = server.tool
{FUNCTIONS}
app = server.http_app(json_response=True, stateless_http=True)
{contenders.BEHIND_MANGUM}"""


def project(folder, kind, tools):
    (folder / "tools").mkdir(parents=True)
    shutil.copy(REPOSITORY / "template.yaml", folder)
    (folder / "pyproject.toml").write_text(f'[tool.coldcall]\nsearch = "{kind}"\n')
    (folder / "tools/main.py").write_text("from coldcall import tool\n" + FUNCTIONS)
    (folder / "tools/tools.json").write_text(json.dumps(tools))
    return folder


def recall(scratch, sample):
    rows = []
    for kind in KINDS:
        client = Client(project(scratch / f"recall-{kind}", kind, sample["tools"]))
        with open(scratch / "log", "w") as log, contextlib.redirect_stdout(log):
            hits = [
                name
                in [t["name"] for t in client.call("search_tools", query=q).structured["tools"]]
                for q, name in sample["queries"]
            ]
        rows.append([f'`"{kind}"`', f"{statistics.fmean(hits):.1%}"])
    return report._table(["Search", f"Recall at 5, of {len(hits):,} queries"], rows)


def plan(queries):
    """A list comes first, so that a first search is not charged with starting the server."""

    def case(method, *params, **expected):
        events = []
        for each in params:
            message, headers = request(method, each)
            headers |= {"Host": "127.0.0.1:80", "Accept": "application/json, text/event-stream"}
            events.append(http_event("POST", "/mcp", headers.items(), json.dumps(message)))
        return {"events": events, "repeat": 1, **expected}

    first, *rest = [{"name": "search_tools", "arguments": {"query": query}} for query in queries]
    warm = {"First search": [first], "Warm search": rest}
    return {
        "first": case("tools/list", {}, part="search_tools"),
        "warm": {name: case("tools/call", *warm[name], part="inputSchema") for name in warm},
    }


def speed(scratch, sample, rounds, measure, env):
    pairs = [*sample["tools"].items()]
    tools = {f"{pairs[n % len(pairs)][0]}_{n}": pairs[n % len(pairs)][1] for n in range(COUNT)}
    shared, runs = plan([query for query, _ in sample["queries"][:16]]), {}
    for side in (*KINDS, "fastmcp"):
        folder = scratch / side
        if side in KINDS:
            coldcall(
                project(scratch / f"{side}-source", side, tools),
                "build",
                "--out",
                folder,
                check=True,
            )
            python, module = python_bin("runtime") / "python", "coldcall.handler"
        else:
            python, module = contenders.peer("fastmcp", 1, folder)
            shutil.rmtree(folder / "__pycache__")
            (folder / f"{module}.py").write_text(FASTMCP)
            (folder / "tools.json").write_text(json.dumps(tools))
        variables = env | {"COLDCALL_AUTH": "none", "LAMBDA_TASK_ROOT": str(folder)}
        runs[side] = python, shared | {"folder": str(folder), "module": module}, variables

    samples = defaultdict(list)
    for _ in range(rounds):
        for side, run in runs.items():
            for figure, value in measure(scratch, *run).items():
                samples[side, figure].append(value)
    rows = []
    for kind in KINDS:
        for figure in shared["warm"]:
            pair = samples[kind, figure], samples["fastmcp", figure]
            times = [f"{statistics.median(values) * 1e3:,.3g} ms" for values in pair]
            ratio, low, high = report.ratio_of(*pair)
            rows.append(
                [f'{figure}, `"{kind}"`', *times, f"{ratio:.2g}", f"{low:.2g} to {high:.2g}"]
            )
    return report._table(["2,000 tools", "coldcall", "FastMCP", "Ratio", "95% interval"], rows)
