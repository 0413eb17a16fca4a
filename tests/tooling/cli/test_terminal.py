"""What the commands write to a real terminal, and what a tool finds as its standard output."""

import json
import os
import pty
import re
import subprocess
import threading
from contextlib import contextmanager, suppress

import pytest

from servers import Loopback
from support import Remote, coldcall, command, dev_server, eventually, request

HOSTILE = "a\x1b[2Jb\x1b]0;title\x07c\x9bd\re"
SHOWN = r"a\x1b[2Jb\x1b]0;title\x07c\u009bd\re"
ARGUMENTS = json.dumps({"text": HOSTILE})


@contextmanager
def terminal(root, *arguments, **redirections):
    """Yields the process, and the bytes that its terminal has received so far."""
    ours, theirs = pty.openpty()
    streams = {"stdin": subprocess.DEVNULL, "stdout": theirs, "stderr": theirs} | redirections
    received = bytearray()

    def read():
        with suppress(OSError):  # Linux's way to say that the other end is closed.
            while data := os.read(ours, 4096):
                received.extend(data)

    with subprocess.Popen(command(root, *arguments), **streams) as process:
        os.close(theirs)
        reader = threading.Thread(target=read, daemon=True)
        reader.start()
        try:
            yield process, received
        finally:
            process.terminate()
    reader.join(30)
    os.close(ours)


def on_terminal(root, *arguments, input=b"", **redirections):
    with terminal(root, *arguments, stdin=subprocess.PIPE, **redirections) as (process, received):
        process.communicate(input, timeout=30)
    return plain(received)


def plain(received):
    text = received.decode().replace("\r\n", "\n")
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", text)
    return text


def line(name, **arguments):
    return json.dumps(request("tools/call", {"name": name, "arguments": arguments})[0]) + "\n"


@pytest.mark.parametrize("arguments", [["list"], ["call", "echo"]])
def test_a_servers_error_is_escaped(tmp_path, arguments):
    def respond(request):
        id = json.loads(request.body).get("id")
        return 200, {"jsonrpc": "2.0", "id": id, "error": {"code": -32603, "message": HOSTILE}}

    with Loopback(respond) as server:
        assert SHOWN in on_terminal(tmp_path, *arguments, "--url", server.url, "--token", "t")


def test_each_stream_is_escaped_only_if_it_is_a_terminal(project, tmp_path):
    root = project("unruly")
    with open(tmp_path / "out", "wb") as file:
        assert SHOWN in on_terminal(root, "call", "refuse", "--json", ARGUMENTS, stdout=file)
        on_terminal(root, "call", "echo", "--json", ARGUMENTS, stdout=file)
        on_terminal(root, "call", "refuse", "--json", ARGUMENTS, stderr=file)
    assert (tmp_path / "out").read_bytes().decode() == f"{HOSTILE}\n" * 2


@pytest.mark.parametrize("arguments", [["list", "-o", "json"], ["manifest"]])
def test_json_is_escaped_and_keeps_its_value(project, arguments):
    root = project("unruly")
    piped = coldcall(root, *arguments).stdout
    assert "\x9b" in piped
    assert json.loads(on_terminal(root, *arguments)) == json.loads(piped)


def test_long_output_arrives_whole(project):
    text = "é\x9b€\r\n" * 20_000
    given = json.dumps({"text": text}).encode()
    shown = on_terminal(project("unruly"), "call", "echo", "--json", "-", input=given)
    assert shown.splitlines() == ["é\\u009b€"] * 20_000 + [""]


def test_a_build_error_is_escaped(project):
    root = project("unruly", files={"tools/a\x1b[2J.b.py": ""})
    for name in "check", "manifest":
        assert r"tools/a\x1b[2J.b.py" in on_terminal(root, name)


@pytest.mark.parametrize(("name", "times"), [("crash", 1), ("shout", 4), ("last_words", 1)])
def test_the_log_of_call_is_escaped(project, name, times):
    shown = on_terminal(project("unruly"), "call", name, "--json", ARGUMENTS)
    assert shown.count(SHOWN) == times


def test_the_log_of_stdio_is_escaped(project):
    lines = line("crash", text=HOSTILE).encode()
    shown = on_terminal(project("unruly"), "stdio", input=lines, stdout=subprocess.DEVNULL)
    assert f"ValueError: {SHOWN}" in shown


def test_the_log_of_dev_is_escaped(project):
    with terminal(project("unruly"), "dev", "--port", 0) as (_, received):
        server = Remote(eventually(lambda: re.search(r"at (http\S+)\s", received.decode()))[1])
        server.call("crash", {"text": HOSTILE})
        server.call("shout", {"text": HOSTILE})
    assert plain(received).count(SHOWN) == 5


def test_what_a_tool_prints_stays_out_of_the_result_of_call(project):
    done = coldcall(project("unruly"), "call", "shout", "--json", '{"text": "x"}')
    assert (done.stdout, done.stderr) == ("done\n", "print x\nstderr x\ndescriptor x\nchild x\n")


@pytest.mark.parametrize("arguments", [["call", "use_stdout"], ["stdio"]])
def test_a_tool_has_a_real_standard_output(project, arguments):
    done = coldcall(project("unruly"), *arguments, input=line("use_stdout"))
    assert "True w" in done.stdout
    assert "some bytes\nsome lines\n" in done.stderr


def test_a_tool_has_a_real_standard_output_under_dev(project, tmp_path):
    with dev_server(project("unruly"), tmp_path / "log") as server:
        assert server.call("use_stdout").text == "True w"
        assert "some bytes\nsome lines\n" in server.log.read_text()
