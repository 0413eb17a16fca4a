import pytest

from coldcall import Caller, ProtocolError
from coldcall.testing import Client
from support import problems


def every_page(client):
    pages = [client.request("resources/list")]
    while "nextCursor" in pages[-1]:
        pages.append(client.request("resources/list", {"cursor": pages[-1]["nextCursor"]}))
    assert {(page["ttlMs"], page["cacheScope"]) for page in pages} == {(0, "private")}
    return [page["resources"] for page in pages]


def uris(client):
    return [each["uri"] for page in every_page(client) for each in page]


@pytest.mark.parametrize("size", [1, 2, 500])
def test_each_caller_gets_their_own_resources_in_pages(project, size):
    client = Client(project("tenants", f"page_size = {size}"), caller=Caller("ada"))
    assert uris(client) == ["docs://readme", *(f"ticket://ada-{number}" for number in range(5))]
    assert max(map(len, every_page(client))) <= size
    assert every_page(client)[-1][-1].items() >= {"mimeType": "text/plain", "size": 4}.items()
    client.caller = Caller("bo", groups=["staff"])
    assert {"report://1", "ticket://bo-0"} <= set(uris(client))
    client.caller = Caller("banned")
    assert uris(client) == ["docs://readme"]


def test_a_list_that_fails_is_an_error_and_not_a_shorter_list(project):
    client = Client(project("tenants"), caller=Caller("unlucky"))
    with pytest.raises(ProtocolError, match="unexpected error") as raised:
        uris(client)
    assert "hunter2" not in str(raised.value)
    with pytest.raises(ProtocolError, match="cursor"):
        client.request("resources/list", {"cursor": "listed.x"})


def test_on_list_rewords_for_one_caller_and_changes_nothing_else(project):
    client = Client(project("tenants"), caller=Caller("ada"))
    tool = client.tools()["assign"]
    assert tool["description"] == "Assign a ticket. For ada." and "annotations" not in tool
    assert tool["inputSchema"]["properties"]["queue"]["enum"] == ["ada's"]
    assert client.call("assign", queue="any").text == "any"
    client.caller = Caller("bo")
    assert "ada" not in str(client.tools())
    client.caller = Caller("renamer")
    with pytest.raises(ProtocolError):
        client.tools()


def test_a_search_is_reworded_too(project):
    client = Client(project("tenants", 'search = "words"'), caller=Caller("bo"))
    assert "For bo." in client.call("search_tools", query="assign").text


@pytest.mark.parametrize("declared", ['"a://b", list=lambda: []', '"a://{b}", list=lambda x: []'])
def test_the_build_refuses_a_list_that_cannot_run(project, declared):
    module = f"from coldcall import resource\n@resource({declared})\ndef f(b: str = ''): ...\n"
    [problem] = problems(project(files={"tools/f.py": module}))
    assert "list is for a template" in problem
