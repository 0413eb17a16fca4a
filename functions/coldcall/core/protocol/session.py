"""The rules of a connection that lasts, as over stdio. It knows no pipe, thread or clock."""

import itertools
import uuid
from typing import Any

from coldcall.core.codec import Json
from coldcall.core.protocol import errors, messages, revisions
from coldcall.core.protocol.errors import ProtocolError
from coldcall.core.protocol.messages import ClientProfile, JsonRpcMessage, MessageId
from coldcall.core.protocol.subscriptions import Subscriptions

MAX_ROUNDS = 32


class Flight:
    """A request that is being answered."""

    def __init__(self, id_: MessageId, message: JsonRpcMessage, client: ClientProfile) -> None:
        self.id, self.message, self.client = id_, message, client
        self.cancelled = False
        self.response: Json | None = None
        """The client's response to the latest question."""
        self._rounds = 0

    def questions(self, reply: Json) -> Json | None:
        """What to ask before trying again. A modern client gets the reply, and does that itself."""
        result = reply.get("result", {})
        final = self.client.revision.modern or result.get("resultType") != "input_required"
        return None if final else result["inputRequests"]

    def retry(self, reply: Json, answers: Json) -> None:
        """Become the request that a modern client would send next."""
        self._rounds += 1
        if self._rounds == MAX_ROUNDS:
            raise ProtocolError(
                f"The function was still asking questions after {MAX_ROUNDS} rounds."
            )
        retry = {"inputResponses": answers, "requestState": reply["result"]["requestState"]}
        sent = self.message
        self.message = JsonRpcMessage(sent.id, sent.method, sent.params | retry, sent.meta)


class Session:
    def __init__(self, subscriptions: Subscriptions) -> None:
        self.flights: dict[MessageId, Flight] = {}
        self._subscriptions = subscriptions
        self._legacy = ClientProfile(revisions.UNSTATED, {}, "debug")
        self._asked: dict[MessageId | None, Flight] = {}
        self._question_ids = itertools.count()

    def receive(self, document: Any) -> Flight | None:
        """The flight that a request begins. A response or a cancellation marks an earlier one."""
        keys = document.keys() if isinstance(document, dict) else set()
        if "method" not in keys and keys & {"result", "error"}:
            if flight := self._asked.pop(messages.read_id(document), None):
                flight.response = document
            return None
        message = messages.read_message(document)
        if message.id is None:
            if message.method == "notifications/cancelled":
                self._cancel(messages.read_id({"id": message.params.get("requestId")}))
            return None
        client = messages.read_client(message, None)
        if not client.revision.modern:
            client = self._remember(message)
        if message.id in self.flights:
            raise errors.InvalidRequest("A request with this id is still being answered.")
        self.flights[message.id] = Flight(message.id, message, client)
        return self.flights[message.id]

    def ask(self, flight: Flight, question: Json) -> Json:
        """The request that puts a question to a legacy client."""
        id_, params = f"coldcall-{next(self._question_ids)}", question["params"]
        if params.get("mode") == "url":  # 2025-11-25 gave each of these an id of its own.
            params = params | {"elicitationId": str(uuid.uuid4())}
        self._asked[id_], flight.response = flight, None
        return {"jsonrpc": "2.0", "id": id_, "method": question["method"], "params": params}

    def answer(self, flight: Flight, request: Json) -> Any:
        """The answer to what `ask` gave. A response that comes after this is ignored."""
        self._asked.pop(request["id"], None)
        response = flight.response or {}
        if response.get("result") is None:
            reason = errors.excerpt(response.get("error"), 300)
            raise ProtocolError(f"The client did not answer {request['method']}: {reason}")
        return response["result"]

    def finish(self, flight: Flight) -> bool:
        """Frees the request's id. False if the client no longer wants the reply."""
        del self.flights[flight.id]
        self._subscriptions.settle(flight.id, wanted=not flight.cancelled)
        if flight.message.method == "initialize":
            self._subscriptions.tell_of_lists()
        return not flight.cancelled

    def _remember(self, message: JsonRpcMessage) -> ClientProfile:
        """A legacy client says these once, for the whole connection."""
        params, known = message.params, self._legacy
        if message.method == "initialize":
            capabilities = params.get("capabilities")
            self._legacy = ClientProfile(
                revisions.agree(params.get("protocolVersion")),
                capabilities if isinstance(capabilities, dict) else {},
                known.log_level,
            )
        elif message.method == "logging/setLevel" and params.get("level") in messages.LOG_LEVELS:
            self._legacy = ClientProfile(known.revision, known.capabilities, params["level"])
        return self._legacy

    def _cancel(self, id_: MessageId | None) -> None:
        if id_ is not None:
            if flight := self.flights.get(id_):
                flight.cancelled = True
            self._subscriptions.end(id_)
