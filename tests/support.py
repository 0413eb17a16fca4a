"""Projects to test with, and a client that writes its requests by hand."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import textwrap
import time
import urllib.error
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from coldcall.compiler.compilation import compile_project
from coldcall.core.manifest.document import Manifest
from coldcall.handler import Application
from coldcall.tooling.local.events import LambdaContext, http_event

REPOSITORY = Path(__file__).parent.parent
MODERN = "2026-07-28"
LEGACY = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"]
REVISIONS = [MODERN, *LEGACY]
META = "io.modelcontextprotocol/"

# Bound but not listening, so no other program can have the port and nothing answers there.
_CLOSED = socket.socket()
_CLOSED.bind(("127.0.0.1", 0))
CLOSED_URL = f"http://127.0.0.1:{_CLOSED.getsockname()[1]}"


def copy_project(stored, root, settings="", files=None):
    """`stored` is a folder, a module without its suffix, or None for a project with no tools.

    A module that must not parse or lint is stored as NAME.py.txt, and copied as NAME.py.
    `files` adds data by path: text, bytes, or the Path of a file to copy.
    """
    (root / "tools").mkdir(parents=True, exist_ok=True)
    (root / "pyproject.toml").write_text(
        '[project]\nname = "demo"\nversion = "1.2"\n[tool.coldcall]\n' + settings, "utf-8"
    )
    if stored and stored.is_dir():
        shutil.copytree(stored, root, dirs_exist_ok=True)
        for path in list(root.rglob("*.py.txt")):
            path.rename(path.with_suffix(""))
    elif stored:
        [module] = stored.parent.glob(f"{stored.name}.py*")
        shutil.copy(module, root / "tools/main.py")
    for name, data in (files or {}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(data, Path):
            shutil.copy(data, root / name)
        else:
            (root / name).write_bytes(
                data if isinstance(data, bytes) else textwrap.dedent(data).encode()
            )
    return root


def line_of(path, start):
    """The number of the first line of a file that starts so."""
    lines = enumerate(path.read_text().splitlines(), 1)
    return next(number for number, line in lines if line.startswith(start))


def problems(root):
    return [str(problem) for problem in compile_project(root).problems]


def request(method, params=None, revision=MODERN, capabilities=None, meta=None):
    """A message and its headers."""
    params, meta = dict(params or {}), dict(meta or {})
    headers = {"MCP-Protocol-Version": revision, "Content-Type": "application/json"}
    if revision == MODERN:
        meta[META + "protocolVersion"] = revision
        meta[META + "clientCapabilities"] = capabilities or {}
        headers["Mcp-Method"] = method
        if name := params.get("name") or params.get("uri") or params.get("taskId"):
            headers["Mcp-Name"] = name
    if meta:
        params["_meta"] = meta
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, headers


class Reply:
    def __init__(self, status, headers, body):
        self.status, self.body = status, body
        self.headers = {name.lower(): value for name, value in headers.items()}

    @property
    def messages(self):
        if self.headers.get("content-type") == "text/event-stream":
            return [json.loads(data) for data in re.findall(r"^data: (.*)$", self.body, re.M)]
        return [json.loads(self.body)]

    @property
    def json(self):
        return self.messages[-1]

    @property
    def result(self):
        assert "result" in self.json, self.body
        return self.json["result"]

    @property
    def error(self):
        assert "error" in self.json, self.body
        return self.json["error"]

    @property
    def code(self):
        return self.status, self.error["code"]

    @property
    def text(self):
        assert not self.result.get("isError"), self.body
        return self.result["content"][0]["text"]

    @property
    def value(self):
        assert not self.result.get("isError"), self.body
        return self.result["structuredContent"]

    @property
    def failure(self):
        assert self.result.get("isError") is True, self.body
        return self.result["content"][0]["text"]


class Speaker:
    token = None

    def post(self, body, headers=None, method="POST", path="/mcp"):
        body = body if isinstance(body, str | bytes) else json.dumps(body)
        bearer = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        headers = {name: value for name, value in (bearer | (headers or {})).items() if value}
        return self.send(method, path, headers, body)

    def get(self, path):
        return self.post("", method="GET", path=path)

    def rpc(self, method, params=None, headers=None, **options):
        message, standard = request(method, params, **options)
        return self.post(message, standard | (headers or {}))

    def call(self, name, arguments=None, extra=None, **options):
        params = {"name": name, "arguments": arguments or {}} | (extra or {})
        return self.rpc("tools/call", params, **options)

    def tools(self, **options):
        return {tool["name"]: tool for tool in self.rpc("tools/list", **options).result["tools"]}


class Endpoint(Speaker):
    """The handler, in this process."""

    seconds = 30

    def __init__(self, root, env=None, **parts):
        self.root = root
        self.manifest = Manifest(json.loads(compile_project(root).encode()))
        self.env = {"COLDCALL_AUTH": "none"} | (env or {})
        self.application = Application(str(root), self.manifest, self.env, **parts)

    def invoke(self, event):
        reply = self.application.handle(event, LambdaContext(self.seconds))
        return Reply(reply["statusCode"], reply["headers"], reply["body"])

    def send(self, method, path, headers, body):
        return self.invoke(http_event(method, path, headers.items(), body))


class _Staying(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *arguments):
        return None


class Remote(Speaker):
    """A server on loopback."""

    def __init__(self, url):
        self.url = url

    def send(self, method, path, headers, body):
        data = body.encode() if isinstance(body, str) else body
        url = self.url.removesuffix("/mcp") + path
        sent = urllib.request.Request(url, data or None, headers, method=method)
        try:
            answer = urllib.request.build_opener(_Staying).open(sent, timeout=60)
        except urllib.error.HTTPError as error:
            answer = error
        with answer:
            return Reply(answer.status, answer.headers, answer.read().decode())


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, f"not true within {seconds} seconds"
        time.sleep(0.05)
    return outcome


def command(root, *arguments):
    return [sys.executable, "-P", "-m", "coldcall", "-C", str(root), *map(str, arguments)]


def coldcall(root, *arguments, **options):
    return subprocess.run(command(root, *arguments), capture_output=True, text=True, **options)


def outcome_of(root, *arguments, **options):
    """A command's exit status, output and errors. It must not end in a traceback."""
    done = coldcall(root, *arguments, input=options.pop("input", ""), **options)
    assert "Traceback" not in done.stderr
    return done.returncode, done.stdout, done.stderr


@contextmanager
def running(arguments, log, **options):
    with open(log, "w") as file:
        process = subprocess.Popen(arguments, stdout=file, stderr=subprocess.STDOUT, **options)
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()


@contextmanager
def dev_server(root, log, *flags, env=None, port=0):
    arguments = command(root, "dev", "--port", port, *flags)
    with running(arguments, log, env=os.environ | (env or {})) as process:

        def url():
            assert process.poll() is None, log.read_text()
            return re.search(r"at (http://\S+)", log.read_text())

        server = Remote(eventually(url)[1])
        server.log, server.process = log, process
        yield server


def records(output):
    return [json.loads(line) for line in output.splitlines() if line.startswith("{")]
