"""`Auth` is chosen when the stack is deployed, so every build has this."""

from coldcall.compiler.draft import Draft


def wire(draft: Draft) -> None:
    for mode in "cognito", "login":
        draft.gate(mode, "gate:gate_for")
    draft.path("/oauth/", "routes:serve", is_page=True)
    draft.part("login", "authorizing:Authorizer")
    draft.part("section:clients", "section:ClientsSection")
