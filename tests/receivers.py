"""A webhook's receiver, which checks each signature with the standardwebhooks library."""

import base64
import json

from standardwebhooks import Webhook

from coldcall.core.protocol.messages import EVENTS
from servers import Loopback, certify

SECRET = "whsec_" + base64.b64encode(b"s" * 32).decode()
SPECIFICATION = {"extensions": {EVENTS: {}}}


class Receiver(Loopback):
    """`status` is what it says to an event, by path."""

    def __init__(self, folder):
        super().__init__()
        self.certificate, self.secret = str(certify(self, folder)), SECRET
        self.status, self.received = {}, []

    def respond(self, request):
        Webhook(self.secret).verify(request.body, dict(request.headers))
        body = json.loads(request.body)
        if body.get("type") == "verification":
            return 200, {"challenge": body["challenge"]}
        self.received.append((request.path, request.headers["webhook-id"], body))
        status = self.status.get(request.path, 204)
        return status() if callable(status) else (status, b"")

    def titles(self):
        return sorted(
            (path, body["data"]["title"]) for path, _, body in self.received if "data" in body
        )

    def subscribe(
        self, server, path="/a", method="subscribe", capabilities=SPECIFICATION, **params
    ):
        delivery = {"mode": "webhook", "url": self.url + path, "secret": self.secret}
        usual = {"name": "ticket_opened", "delivery": delivery | params.pop("delivery", {})}
        return server.rpc(f"events/{method}", usual | params, capabilities=capabilities)
