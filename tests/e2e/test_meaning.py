"""`search = "meaning"`, with the real model at build time and none afterwards."""

import json
import shutil
import subprocess

import toolchain
from coldcall.testing import Client
from coldcall.tooling.local.events import http_event
from support import REPOSITORY, coldcall, copy_project, request

CATALOGUE = REPOSITORY / "tests/features/search/projects/catalogue"
QUERIES = {
    "will it snow tomorrow": "getWeatherForecast",
    "reimburse a payment": "refund_order",
    "download an excel file": "export_orders",
}


def test_a_query_that_shares_no_word_finds_its_tool(tmp_path):
    client = Client(copy_project(CATALOGUE, tmp_path, 'search = "meaning"'))
    for query, name in QUERIES.items():
        assert client.call("search_tools", query=query).structured["tools"][0]["name"] == name
    assert client.call("search_tools", query="").structured == {"tools": []}
    assert coldcall(tmp_path, "manifest", "--out", "manifest.json").returncode == 0
    assert (tmp_path / "meaning-1.bin").stat().st_size > 11_000_000


def test_the_artifact_searches_with_no_other_package_in_reach(tmp_path):
    root = copy_project(CATALOGUE, tmp_path / "project", 'search = "meaning"')
    shutil.copy(REPOSITORY / "template.yaml", root)
    coldcall(root, "build", "--out", tmp_path / "artifact", check=True)
    assert not any((tmp_path / "artifact" / name).exists() for name in ("numpy", "onnxruntime"))

    params = {"name": "search_tools", "arguments": {"query": "will it snow tomorrow"}}
    message, headers = request("tools/call", params)
    event = http_event("POST", "/mcp", headers.items(), json.dumps(message))
    code = f"import coldcall.handler as h; print(h.lambda_handler({event!r}, None)['body'])"
    python, env = toolchain.python_bin("runtime") / "python", {"COLDCALL_AUTH": "none"}
    said = subprocess.check_output([python, "-c", code], cwd=tmp_path / "artifact", env=env)
    found = json.loads(said.splitlines()[-1])["result"]["structuredContent"]["tools"]
    assert [tool["name"] for tool in found[:1]] == ["getWeatherForecast"]
