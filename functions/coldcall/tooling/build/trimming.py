"""Removes the parts of its own libraries that coldcall never loads, if nothing else may.

boto3 and s3transfer always stay. Without them, `import boto3` would find the copy in Lambda's
runtime, and run it on the artifact's botocore, which is another version.
"""

import importlib.metadata
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import orjson

from coldcall.compiler import project
from coldcall.core.manifest.document import Manifest
from coldcall.tooling.build import cache, imports, lock, stack

Words = tuple[bytes, ...]

SERVICES = {
    "dynamodb": "dynamodb",
    "s3": "s3",
    "secretsmanager": "secretsmanager",
    "sqs": "sqs",
    # botocore's credential providers call these.
    "signin": "signin",
    "sso": "portal.sso",
    "sso-oidc": "oidc",
    "sts": "sts",
}
"""The services that stay, each with its name in botocore's list of endpoints."""

_POWERTOOLS = "aws_lambda_powertools"
_AWS = (b"boto3", b"botocore", b"s3transfer", b"powertools", b"coldcall.core.aws")
_UNUSED = {
    (b"authlib",): ("authlib/integrations", "authlib/jose", "authlib/oauth1", "authlib/oidc"),
    (b"cffi", b"pycparser"): ("cffi", "pycparser"),  # cryptography needs only _cffi_backend.
}
"""Folders, by the words that would show that something else uses them."""
_LOADERS = (
    *(b"import_module", b"__import__", b"find_spec", b"resolve_name"),
    *(b"exec(", b"eval(", b"runpy", b"subprocess"),
)
"""What can load a module whose name is written nowhere."""
_KNOWN = {
    *("coldcall", "boto3", "botocore", "s3transfer", _POWERTOOLS),
    *("authlib", "joserfc", "cffi", "pycparser", "_cffi_backend"),
    "urllib3",  # It names botocore in comments.
    *("cryptography", "jsonschema_rs"),  # They name nothing, and are slow to search.
}


def apply(folder: Path, source: project.Project, manifest: Manifest) -> None:
    if _runs_unseen_code(folder, source, manifest):
        return
    unnamed = _unnamed([_AWS, *_UNUSED], [_listed(source)], _other_files(folder))
    for words in _UNUSED.keys() & unnamed:
        for path in _UNUSED[words]:
            shutil.rmtree(folder / path, ignore_errors=True)
    if _AWS in unnamed:
        _trim_aws(folder)


def _trim_aws(folder: Path) -> None:
    models = [*folder.glob("botocore/data/*/"), *folder.glob("boto3/data/*/")]
    for path in [model for model in models if model.name not in SERVICES]:
        shutil.rmtree(path)
    for path in folder.glob("botocore/data/endpoints.json"):
        _trim_endpoints(path)
    for path in _beyond_the_logger(folder):
        shutil.rmtree(path)


def _listed(source: project.Project) -> bytes:
    own = {line for line in importlib.metadata.requires("coldcall") or () if "extra ==" not in line}
    listed = set(source.dependencies)
    if set(map(lock.canonical, own)) <= set(map(lock.canonical, listed)):
        listed -= own  # It is a clone of coldcall's repository.
    return " ".join(listed).encode()


def _runs_unseen_code(folder: Path, source: project.Project, manifest: Manifest) -> bool:
    """A mounted command, a layer's code or a computed import can load whatever is deployed."""
    template = source.root / stack.TEMPLATE
    shipped = {path.name.partition(".")[0] for path in folder.iterdir()} | sys.stdlib_module_names
    return (
        any(entry.traits.program for entry in manifest.entries())
        or (template.exists() and b"Layers" in template.read_bytes())
        or any(
            "." not in name and name not in shipped
            for name in imports.of_tools(source.root, guarded=True)
        )
        or any(_holds(path.read_bytes(), _LOADERS) for path in _own_sources(folder))
    )


def _own_sources(folder: Path) -> Iterator[Path]:
    """The tools, and the packages that came from a path or a URL."""
    yield from folder.glob("tools/**/*.py")
    for origin in folder.glob("*.dist-info/direct_url.json"):
        if _package_of(origin.parent.name) not in _KNOWN:
            files = importlib.metadata.Distribution.at(origin.parent).files or ()
            yield from (folder / f for f in files if f.suffix == ".py" and (folder / f).is_file())


def _other_files(folder: Path) -> Iterator[bytes]:
    """Every kind of file counts: code, a compiled module, a setting, a package's requirements."""
    for file, _ in cache.files(folder):
        if _package_of(file) not in _KNOWN and "__pycache__/" not in file:
            yield (folder / file).read_bytes()


def _unnamed(groups: list[Words], *sources: Iterable[bytes]) -> list[Words]:
    for content in chain(*sources):
        if not (groups := [words for words in groups if not _holds(content, words)]):
            break
    return groups


def _package_of(path: str) -> str:
    """Both boto3/session.py and boto3-1.45.dist-info/RECORD give boto3."""
    return re.split(r"[/.-]", path)[0]


def _holds(content: bytes, words: Iterable[bytes]) -> bool:
    lowered = content.lower()
    return any(word in lowered for word in words)


def _trim_endpoints(path: Path) -> None:
    endpoints = orjson.loads(path.read_bytes())
    for partition in endpoints["partitions"]:
        services = partition["services"]
        partition["services"] = {n: services[n] for n in SERVICES.values() if n in services}
    path.unlink()  # It is a link into the cache.
    path.write_bytes(orjson.dumps(endpoints))


def _beyond_the_logger(folder: Path) -> list[Path]:
    """The optional parts of Powertools that importing it does not load, whatever its version."""
    package = folder / _POWERTOOLS
    parts = {
        path.parent.relative_to(folder).as_posix().replace("/", "."): path.parent
        for pattern in ("event_handler", "utilities/*")
        for path in package.glob(f"{pattern}/__init__.py")
    }
    optional = tuple(f"{path}/" for path in parts.values())
    unread = [path for path in package.rglob("*.py") if not str(path).startswith(optional)]
    while unread:
        path = unread.pop()
        for name in parts.keys() & imports.on_loading(path, folder):
            unread += parts.pop(name).rglob("*.py")
    return list(parts.values())
