"""pydantic's aliases, and times that have no offset."""

import pytest

NOON = "2030-01-31T12:00:00"


@pytest.fixture(scope="module", params=["", "filter_results = false"])
def server(serve, request):
    return serve("aliased", request.param)


def test_a_model_goes_by_the_aliases_that_its_schemas_publish(server):
    sent, tool = {"guestName": "Ann", "roomIn": 7, "at": NOON}, server.tools()["book"]
    received = server.call("book", {"booking": sent}).value
    assert received == {"guestName": "Ann", "roomOut": 7, "at": NOON}
    assert tool["inputSchema"]["properties"]["booking"]["properties"].keys() == sent.keys()
    assert tool["outputSchema"]["properties"].keys() == received.keys()


def test_a_key_sent_by_alias_picks_the_member_that_has_it(server):
    assert server.call("search", {"area": {"city": "Oslo", "km": 5}}).text == "Within"


def test_a_parameter_is_published_by_its_alias(server):
    schema = server.tools()["span"]["inputSchema"]
    assert (list(schema["properties"]), schema["required"]) == (["from", "pageSize"], ["from"])
    assert server.call("span", {"from": "2030-01-31"}).value == [2030, 20]
    assert server.call("span", {"from": "2030-01-31", "pageSize": None}).value == [2030, None]
    assert "from is required" in server.call("span").failure


def test_its_name_in_python_is_no_parameter(server):
    assert "'start' is not a parameter" in server.call("span", {"start": "2030-01-31"}).failure


@pytest.mark.parametrize("name", ["at", "until"])
def test_a_naive_datetime_has_no_offset(server, name):
    times = {"at": NOON, "until": NOON}
    assert server.call("alarm", times).value == NOON
    assert name in server.call("alarm", times | {name: NOON + "Z"}).failure
