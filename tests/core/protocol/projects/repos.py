import json
from typing import Literal

from coldcall import Call, ToolError, before_call, prompt, resource


def echo(typed, arguments):
    return [json.dumps(arguments, sort_keys=True)]


@resource("repo://{id}/{dir}/{file}", complete={"file": echo, "dir": lambda typed: ["keys", "src"]})
def file(id: int, dir: str, file: str) -> str:
    return file


@resource("repo://1/keys/{file}", groups=["admins"])
def key(file: str) -> str:
    return file


@prompt(complete={"topic": echo})
def write(tenant: str, topic: str, tone: Literal["kind", "blunt"]) -> str:
    """Write."""
    return topic


@before_call
def police(call: Call):
    if call.ctx.caller.subject == "mallory":
        raise ToolError("No.")
    if call.ctx.caller.subject == "careless":
        call.arguments["topic"].strip()
    if call.name == "write":
        call.arguments["tenant"] = call.ctx.caller.subject
