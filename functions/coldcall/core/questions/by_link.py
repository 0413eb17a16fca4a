"""For a client that cannot be asked: its questions go to the page, and its answers come from there.

The model repeats the call with nothing new in it, so the ledger waits in the table, under a digest
of the caller and the call. Callers who have not signed in cannot be told apart, so each of their
calls gets a ticket, which its repeat must bring.
"""

import os
from contextlib import suppress

from coldcall.core.codec import Json
from coldcall.core.manifest.entries import TICKET
from coldcall.core.protocol.errors import ToolError
from coldcall.core.protocol.outcomes import Referred
from coldcall.core.protocol.request import Request
from coldcall.core.questions import links
from coldcall.core.questions.links import Conversation, Link, User
from coldcall.core.questions.replay import DONE, Replay, digest
from coldcall.core.storage.table import Store, Table

_ACCEPT = {"action": "accept"}
_DECLINE = {"action": "decline"}
_AGAIN = (
    "The user has answered for this very call already, and that answer has been used. This call "
    "went no further than its question. The earlier one may have taken effect: check, and stop "
    "here unless the user wants it done again. If they do, they must answer again."
)


class ByLink:
    def __init__(self, request: Request, table: Table, call: str, ticket: str | None) -> None:
        """`ticket` is None for a caller who needs none."""
        self._request, self._table, self._call, self._ticket = request, table, call, ticket
        self._recalled: Link | None = None
        self._outdated: Link | None = None
        self._is_repeat = self._is_known = False
        self.taken: Link | None = None

    def earlier(self) -> Json:
        """The ledger of the round before, if this call has a link that is yet to be used."""
        with self._table.using(self._request) as store:
            link = self._ticket != "" and self._conversation(store).latest()
        if not (link and any(DONE in entry for entry in link.ledger.values())):
            return {}
        self._recalled = link
        return link.ledger

    def withdraw(self) -> None:
        """A link that turned out not to be needed must not stand for what later calls do."""
        if self._recalled and not self.taken:
            with suppress(ToolError), self._table.using(self._request) as store:
                links.delete(store, self._recalled)

    def put_back(self, ledger: Json) -> None:
        if taken := self.taken:
            link = taken._replace(id=os.urandom(20).hex(), ledger=ledger, version=0)
            with suppress(ToolError), self._table.using(self._request) as store:
                self._conversation(store).offer(link, regardless=True)

    def answers(self, asked: str) -> Link | None:
        """The answered link, if this request is the one that gets it."""
        with self._table.using(self._request) as store:
            conversation = self._conversation(store)
            link = None if self._ticket == "" else conversation.latest()
            self._is_known = link is not None
            if link and link.is_open:
                if not any(entry.get("asked") == asked for entry in link.ledger.values()):
                    self._outdated = link
                    return None
                link = conversation.wait(link, self._request, links.WAIT_SECONDS)
            if link and not link.is_open and conversation.take(link):
                self.taken, self._request.personal = link, True
            elif link and not link.is_open:
                self._is_repeat = _DECLINE not in link.responses.values()
        return self.taken

    def refer(self, replay: Replay, user: User, asker: str, seconds: int) -> Referred:
        pages = self._request.channel.pages
        if self._ticket is not None and not self._is_known:  # One that is made up could be guessed.
            self._ticket = os.urandom(12).hex()
        own = {
            key: ask for key, ask in replay.unanswered.items() if "connects" in replay.notes[key]
        }
        others = {key: ask for key, ask in replay.unanswered.items() if key not in own}
        link = Link.new(user, asker, seconds, others or dict([own.popitem()]))
        link = link._replace(ledger=replay.ledger, notes=replay.notes)
        if self._is_repeat and not (replay.task or replay.has_answers):
            link = link._replace(notes={k: n | {"again": True} for k, n in link.notes.items()})
        if not others:
            # It leads to a page of ours already, so only the earlier answers need keeping.
            until = self.taken.until if self.taken else link.until
            link = link._replace(responses=dict.fromkeys(link.questions, _ACCEPT), until=until)
        with self._table.using(self._request) as store:
            conversation = self._conversation(store)
            link = conversation.offer(link, self._outdated, regardless=self.taken is not None)

        key, first = next(iter(link.questions.items()))
        if "connects" in link.notes[key]:
            return referral(first["params"]["message"], first["params"]["url"])
        if "again" in link.notes[key]:
            return referral(_AGAIN, f"{pages}{link.id}", "", self._ticket)
        refused = any("refused" in note for note in link.notes.values())
        need = "correct an answer" if refused else "answer a question"
        need = "send a file" if "uploads" in link.notes[key] else need
        return referral(f"The user must {need} first.", f"{pages}{link.id}", ticket=self._ticket)

    def _conversation(self, store: Store) -> Conversation:
        ticket = self._ticket
        return Conversation(store, self._call if ticket is None else digest([self._call, ticket]))


def referral(
    need: str, url: str, opening: str = "This call has not finished. ", ticket: str | None = None
) -> Referred:
    more = f', and add the argument {TICKET}="{ticket}"' if ticket else ""
    return Referred(
        f"{opening}{need} Show the user this link, and do not open it yourself:"
        f"\n\n{url}\n\n"
        "When they say that they are done, repeat this call with exactly the same arguments"
        f"{more}.",
        url,
    )
