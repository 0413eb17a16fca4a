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
from coldcall.tooling.local.sqlite import FOLDER, LocalStore


def emit(options: Namespace) -> None:
    text = sys.stdin.buffer.read() if options.json == "-" else options.json.encode()
    try:
        message = emitting.message(options.name, codec.loads(text), options.id, options.to)
    except ValueError as error:
        raise CommandError(f"that is no event: {error}.") from None
    queue = _queue(options)
    with deployed.asking("send the event"):
        queue.send_all([message])
    print(f"Queued {options.name} as {codec.loads_own(message.encode())['id']}.")


def _queue(options: Namespace) -> Store:
    if options.stack or options.config_env:
        if not (url := deployed.outputs(options).get("EventsQueueUrl")):
            raise CommandError("this stack has no queue of events. Deploy with Tasks=true.")
        return AwsStore("", url)
    with envfile.applied(envfile.read(Path.cwd())):
        names = [entry.name for entry in building.compiled().manifest.entries("events")]
    if options.name not in names:
        raise CommandError(f"there is no event {options.name!r}. {suggest(options.name, names)}")
    return LocalStore(Path(FOLDER))
