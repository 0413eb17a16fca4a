"""The extension's methods, which answer from the manifest alone."""

from urllib.parse import unquote

from coldcall.core.codec import Json
from coldcall.core.protocol.catalog import paged
from coldcall.core.protocol.errors import InvalidParams, excerpt
from coldcall.core.protocol.outcomes import Complete, Outcome
from coldcall.core.protocol.request import Request
from coldcall.core.protocol.server import cache_hints
from coldcall.core.services import Services


def list_skills(services: Services, request: Request) -> Outcome:
    skills = services.manifest.data["skills"]
    shown = {uri: skills[uri] for uri in skills if _may_read(services, request, uri)}
    return _cached(services, request, paged(request, "skills", shown, services.settings.page_size))


def get_skill(services: Services, request: Request) -> Outcome:
    uri = request.required("uri", str)
    skill = services.manifest.data["skills"].get(uri)
    entry = services.manifest.get("resources", uri) if skill else None
    services.catalog.admit(
        request, entry, lambda: InvalidParams(f"There is no skill {excerpt(uri)}.")
    )
    return _cached(services, request, {"skill": skill})


def read_directory(services: Services, request: Request) -> Outcome:
    folder, children = request.required("uri", str).removesuffix("/") + "/", {}
    for skill in services.manifest.data["skills"].values():
        for uri in [file["uri"] for file in skill["resources"]]:
            entry = uri.startswith(folder) and services.manifest.get("resources", uri)
            if entry and services.catalog.shows(request, entry.policy.access):
                name, deeper, _ = uri.removeprefix(folder).partition("/")
                below = {"uri": folder + name, "name": unquote(name), "mimeType": "inode/directory"}
                children[folder + name] = below if deeper else entry.definition
    if not children or folder.count("/") < 3:
        missing = InvalidParams(f"There is no directory {excerpt(folder[:-1])}.")
        services.catalog.admit(request, None, lambda: missing)
    page = paged(request, "resources", children, services.settings.page_size)
    return _cached(services, request, page)


def _may_read(services: Services, request: Request, uri: str) -> bool:
    entry = services.manifest.get("resources", uri)
    return bool(entry and services.catalog.shows(request, entry.policy.access))


def _cached(services: Services, request: Request, result: Json) -> Outcome:
    return Complete(result | cache_hints(request, services.settings.list_cache_seconds, "private"))
