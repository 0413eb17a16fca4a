import os
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from coldcall import Context, File, ResourceLink, connection, tool


class Tokens(BaseHTTPRequestHandler):
    """The other service. It is here since a container cannot reach the test's loopback."""

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(b'{"access_token": "granted", "token_type": "Bearer"}')


service = HTTPServer(("127.0.0.1", 0), Tokens)
threading.Thread(target=service.serve_forever, daemon=True).start()
tracker = connection(
    "tracker",
    authorize_url=f"http://127.0.0.1:{service.server_port}/authorize",
    token_url=f"http://127.0.0.1:{service.server_port}/token",
    client_id="ours",
    secret="api-key",
)


@tool(groups=["staff"])
def count(ctx: Context) -> str:
    """Counts this user's calls."""
    return str(ctx.store.update("calls", lambda calls: calls + 1, 0))


@tool(rate_limit="1/day")
def once() -> str:
    """Is refused the second time."""
    return "allowed"


@tool(background=True)
def later(ctx: Context, seconds: float = 0) -> str:
    """Uses a secret and the store in the worker."""
    time.sleep(seconds)
    ctx.store.put("calls", 100)
    print("later has finished")
    return ctx.secret("api-key")


@tool(background=True)
def until_cancelled(ctx: Context) -> None:
    """Keeps a worker busy."""
    while not ctx.cancelled:
        time.sleep(0.05)


@tool(name="hand_over_later", background=True)
@tool
def hand_over(ctx: Context, times: int = 1) -> ResourceLink:
    """Shares bytes that are not text."""
    return ctx.share(b"\xff\x00" * times, "data.bin")


@tool
def reveal(name: str, ctx: Context) -> str:
    """Shows a secret, as no real tool would."""
    return ctx.secret(name)


@tool(confirm="Delete {id}?")
def delete(id: str) -> str:
    """Asks first."""
    return f"deleted {id}"


@tool
def tracker_token(ctx: Context) -> str:
    """Needs a connection."""
    return tracker.token(ctx)


@tool
def home() -> str:
    """Makes a folder in the home folder, which must exist."""
    (Path.home() / ".cache").mkdir(exist_ok=True)
    return os.environ["HOME"]


@tool
def measure(file: File) -> str:
    """Takes a file from the user."""
    return f"{file.name} {file.read().hex()}"
