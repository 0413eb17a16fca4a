"""A stack whose queue is delivered by hand, and whose store fails on demand."""

from coldcall.core.storage.table import StoreError
from coldcall.tooling.local.events import LambdaContext, queue_event
from coldcall.tooling.local.sqlite import LocalStore
from support import META, Endpoint

TASKS = {"extensions": {META + "tasks": {}}, "elicitation": {}}
QUICK = "task_wait_seconds = 0\n"


class Flaky(LocalStore):
    """Runs `before[name]` ahead of each operation of that name."""

    def __init__(self, folder):
        super().__init__(folder)
        self.before = {}

    def __getattribute__(self, name):
        if name in ("read", "write", "send", "count") and name in self.before:
            self.before[name]()
        return super().__getattribute__(name)


def down(times=10**6):
    left = iter(range(times))

    def fail():
        if next(left, None) is not None:
            raise StoreError("down")

    return fail


class Stack(Endpoint):
    """The endpoint and its worker, over one store."""

    def __init__(self, root, env=None, store=None, **parts):
        self.store = store or Flaky(root / "store")
        super().__init__(root, {"COLDCALL_STATE_KEY": "k"} | (env or {}), store=self.store, **parts)

    def start(self, name="job", **arguments):
        result = self.call(name, arguments, capabilities=TASKS).result
        assert (result["resultType"], result["status"]) == ("task", "working")
        return result["taskId"]

    def task(self, id, method="get", **params):
        return self.rpc(f"tasks/{method}", {"taskId": id} | params, capabilities=TASKS)

    def status(self, id):
        return self.task(id).result["status"]

    def deliver(self, body=None, seconds=30):
        self.body = body or self.store.receive(10**6)[1]
        reply = self.application.handle(queue_event("m", self.body), LambdaContext(seconds))
        return not reply["batchItemFailures"]

    @property
    def runs(self):
        return (self.root / "runs").read_text().count("ran") if (self.root / "runs").exists() else 0
