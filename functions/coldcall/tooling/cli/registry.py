"""The `server.json` that lists a server in the MCP registry."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from coldcall.compiler import options, project
from coldcall.compiler.problems import BuildError
from coldcall.core.codec import Json
from coldcall.core.content.blocks import present
from coldcall.core.manifest.settings import Settings
from coldcall.tooling.cli.main import CommandError

_SCHEMA = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json"
_LONGEST_TEXT = 100
_KEY = {
    "name": "Authorization",
    "description": "Bearer and the key",
    "isRequired": True,
    "isSecret": True,
}


def server_json(url: str, name: str | None, uses_key: bool) -> Json:
    source = project.read(Path.cwd())
    if source.problems:
        raise BuildError(*source.problems)
    settings = Settings(**source.settings)
    about = project.read_toml(Path(project.FILE)).get("project", {})
    description = settings.description or about.get("description") or settings.title
    if not description or max(len(description), len(settings.title or "")) > _LONGEST_TEXT:
        raise CommandError(
            f"the registry needs a description, and takes {_LONGEST_TEXT} characters of that and "
            "of a title. Set them under [tool.coldcall]."
        )
    if not url.startswith("https://"):
        raise CommandError("the registry lists only a public https URL.")
    remote = {"type": "streamable-http", "url": url} | ({"headers": [_KEY]} if uses_key else {})
    icons = [icon for icon in options.icons(settings.icons) if icon["src"].startswith("https:")]
    return {"$schema": _SCHEMA} | present(
        name=_name(name or settings.name, settings.website_url or url),
        title=settings.title,
        description=description,
        version=settings.version,
        websiteUrl=settings.website_url,
        icons=icons or None,
        remotes=[remote],
    )


def _name(given: str, site: str) -> str:
    """Its namespace is a domain that the publisher can prove, backwards."""
    host = (urlsplit(site).hostname or "").removeprefix("www.")
    if "/" not in given:
        if host.endswith(".amazonaws.com"):
            raise CommandError("set website_url, or give a namespace: --name io.github.YOU/SERVER.")
        given = f"{'.'.join(reversed(host.split('.')))}/{re.sub(r'[^A-Za-z0-9._-]', '-', given)}"
    if not re.fullmatch(r"[A-Za-z0-9.-]{1,100}/[A-Za-z0-9._-]{1,99}", given):
        raise CommandError(
            f"{given!r} is no name for the registry. Write it as com.example/server."
        )
    return given
