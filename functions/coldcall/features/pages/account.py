"""A person's own page. Each feature that keeps something for them wires in a `section:` part."""

from typing import NamedTuple, Protocol

from coldcall.core.protocol.errors import ToolError
from coldcall.core.questions.links import User
from coldcall.core.services import Services
from coldcall.core.transport.gateway import HttpResponse
from coldcall.features.pages import views
from coldcall.features.pages.admission import Visitor


class Row(NamedTuple):
    id: str
    name: str
    detail: str


class Section(Protocol):
    title: str
    verb: str
    note: str
    applies: bool

    def rows(self, user: User, deadline: float) -> list[Row]: ...

    def end(self, user: User, id: str, deadline: float) -> None: ...


def serve(services: Services, visitor: Visitor) -> HttpResponse:
    visit = visitor.visit
    user = visitor.owner()
    if isinstance(user, HttpResponse):
        return user
    roles = [role for role in services.manifest.wiring.parts if role.startswith("section:")]
    sections: dict[str, Section] = {
        r: services.part(r) for r in sorted(roles) if services.part(r).applies
    }
    if sections and not services.data.exists:
        raise ToolError(services.data.absence)
    proof = visitor.about["proof"] = visit.proof_of_browser(repr(user))
    if visit.http.method != "POST":
        listed = [(role, each, each.rows(user, visit.deadline)) for role, each in sections.items()]
        return views.page(
            "account", 200, **visitor.about, sections=listed, can_sign_out=bool(visit.user)
        )
    if not visitor.has_proof(proof):
        return visitor.notice("cross_site")
    action, role, id = (
        visitor.typed.get(f"coldcall.{n}", [""])[0] for n in ("action", "section", "id")
    )
    if action == "sign_out":
        visit.sign_out()
        visitor.about["account"] = ""
        return visitor.notice("left")
    if role not in sections:
        return visitor.notice("bad_request")
    sections[role].end(user, id, visit.deadline)
    return views.redirect(visitor.about["link"])
