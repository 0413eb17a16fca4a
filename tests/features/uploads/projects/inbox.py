import hashlib
from typing import Annotated

from msgspec import Meta

from coldcall import Context, File, ResourceLink, tool

Small = Annotated[File, Meta(max_length=10)]


@tool
def attach(file: File) -> list:
    """Attach."""
    return [file.name, file.mime_type, file.size, file.read().decode(), str(file.path)]


@tool
def small(file: Small) -> str:
    """At most ten bytes."""
    return file.read().decode()


@tool
def several(files: list[File], cover: File | None = None) -> list:
    """Several."""
    return [*(file.name for file in files), cover and cover.name]


@tool(confirm="Publish {file}?", confirm_fallback=True)
def publish(file: File) -> str:
    """Publish."""
    return file.read().decode()


@tool(background=True)
def digest(file: Annotated[File, Meta(max_length=200 * 2**20)]) -> str:
    """In the background."""
    with file.path.open("rb") as body:
        return hashlib.file_digest(body, "sha256").hexdigest()


@tool
def hand_back(ctx: Context) -> ResourceLink:
    """For this user alone."""
    return ctx.share("secret", "export.txt", private=True)
