from coldcall import connection, tool

connection("a b", authorize_url="http://a.example", token_url="", client_id="", scopes="repo")
connection("twice", authorize_url="https://a.example", token_url="https://a.example", client_id="1")
connection("twice", authorize_url="https://a.example", token_url="https://a.example", client_id="2")


@tool(confirm=lambda amount: "Sure?")
def refund(order: str) -> None:
    """Refund."""
