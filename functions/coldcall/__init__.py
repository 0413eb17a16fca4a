"""What a tool's author imports. Only these names, `testing` and `handler` are public."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from coldcall.core.api.call import Call as Call
    from coldcall.core.api.context import Context as Context
    from coldcall.core.api.declarations import after_call as after_call
    from coldcall.core.api.declarations import authenticate as authenticate
    from coldcall.core.api.declarations import before_call as before_call
    from coldcall.core.api.declarations import on_error as on_error
    from coldcall.core.api.declarations import on_list as on_list
    from coldcall.core.api.declarations import prompt as prompt
    from coldcall.core.api.declarations import resource as resource
    from coldcall.core.api.declarations import tool as tool
    from coldcall.core.api.files import File as File
    from coldcall.core.content.blocks import Audio as Audio
    from coldcall.core.content.blocks import EmbeddedResource as EmbeddedResource
    from coldcall.core.content.blocks import Image as Image
    from coldcall.core.content.blocks import Message as Message
    from coldcall.core.content.blocks import ResourceLink as ResourceLink
    from coldcall.core.content.blocks import ToolResult as ToolResult
    from coldcall.core.instances.keeping import per_instance as per_instance
    from coldcall.core.protocol.errors import NotFound as NotFound
    from coldcall.core.protocol.errors import ProtocolError as ProtocolError
    from coldcall.core.protocol.errors import ToolError as ToolError
    from coldcall.core.protocol.request import Caller as Caller
    from coldcall.core.questions.elicitation import Answer as Answer
    from coldcall.core.questions.sampling import Root as Root
    from coldcall.core.questions.sampling import Sample as Sample
    from coldcall.core.schema.header import Header as Header
    from coldcall.features.connections.api import connection as connection
    from coldcall.features.events.api import event as event
    from coldcall.features.mounts.api import mount as mount
    from coldcall.features.openapi.api import openapi as openapi
    from coldcall.features.skills.api import skill as skill

_HOMES = {
    "core.api.call": "Call",
    "core.api.context": "Context",
    "core.api.declarations": (
        "after_call authenticate before_call on_error on_list prompt resource tool"
    ),
    "core.api.files": "File",
    "core.content.blocks": "Audio EmbeddedResource Image Message ResourceLink ToolResult",
    "core.instances.keeping": "per_instance",
    "core.protocol.errors": "NotFound ProtocolError ToolError",
    "core.protocol.request": "Caller",
    "core.questions.elicitation": "Answer",
    "core.questions.sampling": "Root Sample",
    "core.schema.header": "Header",
    "features.connections.api": "connection",
    "features.events.api": "event",
    "features.mounts.api": "mount",
    "features.openapi.api": "openapi",
    "features.skills.api": "skill",
}

if not TYPE_CHECKING:
    __all__ = sorted(" ".join(_HOMES.values()).split())

    def __getattr__(name):
        """Each name is imported when it is first asked for, so a project pays for those it uses."""
        for module, names in _HOMES.items():
            if name in names.split():
                return getattr(importlib.import_module(f"coldcall.{module}"), name)
        raise AttributeError(f"module 'coldcall' has no attribute {name!r}")

    def __dir__():
        return __all__
