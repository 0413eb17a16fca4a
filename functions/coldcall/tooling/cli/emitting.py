"""`coldcall emit`: an event for a stack's subscribers, or for those of `coldcall dev`."""

import sys
from argparse import Namespace
from pathlib import Path

from coldcall.compiler.problems import suggest
from coldcall.core import codec
from coldcall.core.storage.dynamodb import AwsStore
from coldcall.core.storage.table import Store
from coldcall.features.events import emitting
from coldcall.tooling.cli import building, deployed
from coldcall.tooling.cli.main import CommandError
from coldcall.tooling.local import envfile
from coldcall.tooling.local.client import Client
from coldcall.tooling.local.sqlite import FOLDER, LocalStore


def emit(options: Namespace) -> None:
    text = sys.stdin.buffer.read() if options.json == "-" else options.json.encode()
    try:
        message = emitting.message(options.name, data := codec.loads(text), options.id, options.to)
        is_local = not (options.stack or options.config_env)
        queue = _local_queue(options.name, data) if is_local else _deployed_queue(options)
    except ValueError as error:
        raise CommandError(f"that is no event: {error}.") from None
    with deployed.asking("send the event"):
        queue.send_all([message])
    print(f"Queued {options.name} as {codec.loads_own(message.encode())['id']}.")


def _deployed_queue(options: Namespace) -> Store:
    if not (url := deployed.outputs(options).get("EventsQueueUrl")):
        raise CommandError("this stack has no queue of events. Deploy with Tasks=true.")
    return AwsStore("", url)


def _local_queue(name: str, data: object) -> Store:
    with envfile.applied(envfile.read(Path.cwd())):
        names = [entry.name for entry in building.compiled().manifest.entries("events")]
        if name not in names:
            raise CommandError(f"there is no event {name!r}. {suggest(name, names)}")
        Client(Path.cwd()).emit(name, data)  # It has no subscribers, and only checks the data.
    return LocalStore(Path(FOLDER))
