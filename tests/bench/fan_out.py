"""One event for many subscriptions, with the local store and a receiver over TLS on loopback."""

import os
import time
import tracemalloc
from contextlib import redirect_stdout

from coldcall.core.clock.refreshing import Refreshing
from coldcall.features.events import emitting
from coldcall.features.events.subscriptions import Register, Subscription
from coldcall.tooling.local.events import LambdaContext, queue_event
from coldcall.tooling.local.sqlite import LocalStore
from receivers import SECRET
from servers import Loopback, certify
from support import REPOSITORY, Endpoint, copy_project


class Counter(Loopback):
    def respond(self, request):
        self.requests[-1] = None  # Or the receiver's memory would grow, in this same process.
        return 204, b""


def table(scratch):
    rows = [
        "| Subscriptions | To all | With `to=` | Most memory in fanning out |",
        "|---|---|---|---|",
    ]
    receiver = Counter()
    os.environ["SSL_CERT_FILE"] = str(certify(receiver, scratch))
    with receiver, open(os.devnull, "w") as quiet, redirect_stdout(quiet):
        for count in 1000, 10_000:
            rows.append(
                "| {:,} | {:.1f} s | {:.0f} ms | {:,.0f} KB |".format(
                    count, *measure(scratch / str(count), receiver, count)
                )
            )
    return "\n".join(rows)


def measure(root, receiver, count):
    def handle(id, body):
        assert not server.application.handle(queue_event(str(id), body), LambdaContext(900))[
            "batchItemFailures"
        ]

    def emit(to):
        started = time.perf_counter()
        receiver.requests.clear()
        store.send(emitting.message("ticket_opened", {"title": "a"}, None, to))
        while message := store.receive(900):
            handle(*message)
            store.finish(message[0])
        assert len(receiver.requests) == (1 if to else count)
        return time.perf_counter() - started

    copy_project(REPOSITORY / "tests/features/events/projects/opening", root)
    store, env = (
        LocalStore(root / "store"),
        {"COLDCALL_URL": "http://127.0.0.1/mcp", "COLDCALL_DATA_KEY": "d"},
    )
    server = Endpoint(root, env, store=store, data=store, stand_ins={"outbox": lambda _: store})
    kept = Register(store, Refreshing(lambda: ["d"]), 2**32)
    for number in range(count):
        caller = [f"user{number}", None, [], ["support"], {}]
        kept.write(
            Subscription(
                f"sub_{number}", "ticket_opened", {}, receiver.url, SECRET, caller, False, 2**32
            )
        )
    narrowed, whole = sorted(emit("user7") for _ in range(9))[4], emit(None)
    tracemalloc.start()
    handle("last", emitting.message("ticket_opened", {"title": "a"}, None, None))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return whole, narrowed * 1000, peak / 1024
