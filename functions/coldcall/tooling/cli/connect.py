"""`coldcall connect`: settings to paste into each client."""

import json
import re
import shlex
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from coldcall.core.codec import Json
from coldcall.tooling.cli import deployed
from coldcall.tooling.cli.main import CommandError


class Deployment(NamedTuple):
    name: str
    url: str
    auth: str
    client_id: str | None

    @property
    def uses_key(self) -> bool:
        return self.auth == "key"


def connect(options: Namespace) -> None:
    found = {"McpUrl": options.url} if options.url else deployed.outputs(options)
    if not re.fullmatch(r"https?://\S+", found["McpUrl"]):
        raise CommandError(f"{found['McpUrl']!r} is not a URL. Name a stack with --stack.")
    name = re.sub(r"[^\w-]", "-", options.name or options.stack or Path.cwd().name, flags=re.ASCII)
    auth = "key" if options.key else found.get("Auth", "oauth")
    server = Deployment(name, found["McpUrl"], auth, options.client_id or found.get("ClientId"))

    if "KeySecretId" in found:
        read = ["aws", "secretsmanager", "get-secret-value", "--secret-id", found["KeySecretId"]]
        print(
            f"# The key\nexport MCP_KEY=$({shlex.join(read)} --query SecretString --output text)\n"
        )
    for client, (title, settings) in CLIENTS.items():
        if options.client in (None, client):
            print(f"# {title}\n{settings(server)}\n")
    if auth == "oauth" and "PageCallbackUrl" in found and not options.client:
        print(
            "# Your issuer, if tools ask by link or use a connection\n"
            "Register a public client with this callback, and deploy with its id as PageClientId.\n"
            f"Callback: {found['PageCallbackUrl']}\n"
        )


def _in_a_browser(steps: str) -> Callable[[Deployment], str]:
    def settings(server: Deployment) -> str:
        if server.uses_key:
            return (
                "It signs in by OAuth, and may have no place for a key. Deploy with Auth=cognito."
            )
        if server.url.startswith("http:"):
            return "It calls from its own servers, so it needs a deployed https URL."
        lines = [steps, f"Name: {server.name}", f"URL: {server.url}"]
        if server.client_id:
            lines.append(
                f"OAuth client ID, if it asks for one (there is no secret): {server.client_id}"
            )
        return "\n".join(lines)

    return settings


def _flags(server: Deployment) -> str:
    if server.uses_key:
        return ' --header "Authorization: Bearer $MCP_KEY"'
    return f" --client-id {shlex.quote(server.client_id)}" if server.client_id else ""


def _claude_code(server: Deployment) -> str:
    return shlex.join(
        ["claude", "mcp", "add", "--transport", "http", server.name, server.url]
    ) + _flags(server)


def _editor(server: Deployment, section: str, base: Json, client: Json) -> str:
    entry = base | {"url": server.url}
    if server.uses_key:
        entry["headers"] = {"Authorization": "Bearer ${env:MCP_KEY}"}
    elif server.client_id:
        entry |= client
    return json.dumps({section: {server.name: entry}}, indent=2)


def _vs_code(server: Deployment) -> str:
    return _editor(server, "servers", {"type": "http"}, {"oauth": {"clientId": server.client_id}})


def _cursor(server: Deployment) -> str:
    return _editor(server, "mcpServers", {}, {"auth": {"CLIENT_ID": server.client_id}})


def _inspector(server: Deployment) -> str:
    command = ["npx", "@modelcontextprotocol/inspector", "--cli", server.url, "--transport", "http"]
    return shlex.join([*command, "--method", "tools/list"]) + _flags(server)


CLIENTS: dict[str, tuple[str, Callable[[Deployment], str]]] = {
    "claude": (
        "Claude",
        _in_a_browser("In the settings, under Connectors, add a custom connector."),
    ),
    "claude-code": ("Claude Code", _claude_code),
    "chatgpt": (
        "ChatGPT",
        _in_a_browser("In the settings, turn on developer mode and create an app."),
    ),
    "vscode": ("VS Code: .vscode/mcp.json", _vs_code),
    "cursor": ("Cursor: .cursor/mcp.json", _cursor),
    "inspector": ("MCP Inspector", _inspector),
}
