"""Documents as they are found, and choosing many of their operations at once."""

import json
import os

import pytest

from documents import ORDERS, one
from servers import Loopback
from support import Endpoint, problems

EVERYTHING = {"*": {}}


@pytest.fixture
def upstream():
    with Loopback(lambda request: (200, {"line": "red"})) as server:
        yield server


@pytest.fixture
def found(project, upstream):
    """A project for a stored document, by its name, or for one given as data or bytes."""

    def copy(document, publish=EVERYTHING, url=upstream.url):
        files = {"tools/options.json": json.dumps({"publish": publish})}
        if not isinstance(document, str):
            is_saved = isinstance(document, bytes)
            files["tools/given.yaml"] = document if is_saved else json.dumps(document)
            document = "given"
        os.environ.update(DOCUMENT=f"{document}.yaml", UPSTREAM=url)
        return project("found", files=files)

    return copy


@pytest.fixture
def sent(upstream):
    def call(server, tool, arguments):
        assert not server.call(tool, arguments).result.get("isError")
        request = upstream.requests[-1]
        return request.method, request.path, request.body

    return call


def taking(schema):
    body = {"type": "object", "properties": {"it": schema}}
    return one(verb="post", requestBody={"content": {"application/json": {"schema": body}}})


def test_swagger_sends_arrays_bodies_and_forms(found, sent):
    server = Endpoint(found("swagger"))
    query = {"cars": [1, 2], "line": ["a", "b"], "stop": ["x", "y"]}
    path = sent(server, "listTrains", {"query": query})[1]
    assert path.replace("%7C", "|") == "/trains?cars=1,2&line=a&line=b&stop=x|y"
    train = {"line": "red", "driver": None}
    assert json.loads(sent(server, "addTrain", train)[2]) == train
    assert server.call("addTrain", {"driver": "Ann"}).result["isError"]
    assert sent(server, "addNote", {"text": "late", "cars": [1, 2]})[2] == b"text=late&cars=1,2"
    assert "line" in server.tools()["listTrains"]["outputSchema"]["properties"]


@pytest.mark.parametrize(
    ("document", "url"),
    [("swagger", "https://rail.example/v2"), ("gateway", "https://gateway.example/prod")],
)
def test_the_server_is_the_documents_own(found, document, url):
    server = Endpoint(found(document, {"GET /trains": "List."}, url=""))
    assert [entry.target.route.server for entry in server.manifest.entries()] == [url]


def test_references_are_relative_to_the_file_that_holds_them(found, sent):
    server = Endpoint(found("split"))
    assert server.tools()["addTrain"]["description"] == "Add a train."
    train = {"cars": 2, "tows": {"tows": {"cars": 1}}}
    _, path, body = sent(server, "addTrain", train | {"query": {"dry": True}})
    assert (path, json.loads(body)) == ("/trains?dry=true", train)
    assert server.call("addTrain", {"tows": {"tows": {"cars": "many"}}}).result["isError"]


@pytest.mark.parametrize("name", ["key.pem", "token", "../settings.cfg"])
def test_a_reference_takes_whole_text_from_no_other_kind_of_file(found, name):
    root = found(taking({"description": {"$ref": name}}))
    (root / "tools" / name).write_text("private")
    [problem] = problems(root)
    assert f"op: {name} holds neither an object nor a list" in problem


def test_a_key_that_json_repeats_gets_a_warning(found):
    root = found(taking({"$ref": "id.json"}))
    (root / "tools/id.json").write_text('{"type": "string", "type": "integer"}')
    [warning] = problems(root)
    assert "warning" in warning and "id.json has 'type' twice" in warning
    assert Endpoint(root).tools()["op"]["inputSchema"]["properties"]["it"] == {"type": "integer"}


def test_3_2_has_more_verbs_and_a_whole_query_string(found, sent):
    root = found("newest")
    server = Endpoint(root)
    assert sent(server, "search", {"line": "red"}) == ("QUERY", "/trains", b'{"line":"red"}')
    assert sent(server, "copy", {"query": {"to": "b"}})[:2] == ("COPY", "/trains?to=b")
    [warning] = problems(root)
    assert "stream is left out: its body is a stream" in warning


def test_a_gateways_any_method_takes_the_verb_that_is_named(found, sent):
    server = Endpoint(found("gateway", {"GET /trains": "List.", "POST /trains": "Add."}))
    assert set(server.tools()) == {"get_trains", "post_trains"}
    assert sent(server, "post_trains", {"body": {"a": 1}}) == ("POST", "/trains", b'{"a":1}')


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ({"type": "Int", "maximum": "9"}, {"type": "integer", "maximum": 9}),
        ({"type": "string", "enum": [1, 2]}, {"type": "string", "enum": ["1", "2"]}),
        ({"type": "string", "description": None, "required": False}, {"type": "string"}),
        (
            {"type": "integer", "examples": {"a": {"value": 1}}},
            {"type": "integer", "examples": [1]},
        ),
        ({"type": "string", "deprecated": "yes"}, {"type": "string", "deprecated": True}),
    ],
)
def test_a_plain_slip_is_read_as_it_was_meant(found, written, meant):
    root = found(taking(written))
    assert Endpoint(root).tools()["op"]["inputSchema"]["properties"]["it"] == meant
    assert problems(root) == []


@pytest.mark.parametrize(
    "schema",
    [{"pattern": r"^\p{Nonsense}+$"}, {"not": {"pattern": "("}}, {"type": "text"}, {"enum": []}],
)
def test_an_unusable_constraint_is_left_to_the_service(found, sent, schema):
    root = found(taking(schema))
    assert sent(Endpoint(root), "op", {"it": "a"})[2] == b'{"it":"a"}'
    [warning] = problems(root)
    assert "warning" in warning and "left to the service" in warning


@pytest.mark.parametrize(
    ("document", "level", "complaint"),
    [
        (taking({"$ref": "../../other.yaml"}), "error", "op: ../../other.yaml is outside the"),
        (taking({"$ref": "absent.yaml"}), "error", "op: absent.yaml cannot be read"),
        (one(parameters=[{"name": "a", "in": "url"}]), "error", "parameter a is in 'url'"),
        (one(parameters=[{"name": "a", "in": "path"}]), "warning", "op: its path has no {a}"),
        (one(requestbody={}), "warning", "op: it has the unknown field 'requestbody'"),
        (b"openapi: 3.1.0\npaths:\n  /a:\n\tget: {}", "error", "Line 4 starts with a tab"),
        (b"openapi:\xc2\xa03.1.0\npaths: {}", "error", "Line 1 has a no-break space"),
        (b"```yaml\nopenapi: 3.1.0\n```", "error", "Line 1 is a Markdown fence"),
    ],
)
def test_what_is_not_understood_is_reported(found, document, level, complaint):
    [problem] = problems(found(document))
    assert f": {level}: " in problem and complaint in problem


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeffopenapi: 3.1.0\r\npaths:\r\n  /a:\r\n    get:\r\n      summary: on\r\n",
        "openapi: 3.1.0\npaths:\n\t/a:\n\t\tget:\n\t\t\tsummary: on\n",
    ],
)
def test_yaml_is_read_as_editors_save_it(found, saved):
    assert Endpoint(found(saved.encode())).tools()["get_a"]["description"] == "on"


@pytest.mark.parametrize(
    ("publish", "names"),
    [
        ({}, set()),
        ({"tag:Trains": {}}, {"listTrains", "addTrain"}),
        ({"post *": {}}, {"addTrain", "addNote"}),
        ({"/n*": {}}, {"addNote"}),
        ({"add*": {}, "tag:Trains": []}, {"addNote"}),
        ({"POST *": [], "*": {}, "addNote": "Note."}, {"listTrains", "addNote"}),
    ],
)
def test_a_tag_or_a_pattern_chooses_many(found, publish, names):
    assert set(Endpoint(found("swagger", publish)).tools()) == names


def test_a_matched_operation_has_the_documents_description(found):
    tools = Endpoint(found("swagger")).tools()
    assert tools["listTrains"]["description"] == "List trains.\n\nNewest first."


def test_only_a_narrower_pattern_can_replace_an_access_rule(found):
    narrow, broad = {"DELETE *": {"groups": ["admins"]}}, {"/orders*": {"groups": ["staff"]}}
    assert "would replace the groups" in str(problems(found(ORDERS.encode(), narrow | broad)))
    assert "would replace" not in str(problems(found(ORDERS.encode(), broad | narrow)))


def test_a_patterns_access_rules_hold_for_named_and_marked_operations_too(found):
    publish = {"*": {"groups": ["admins"]}, "createOrder": "Create.", "POST *": {}}
    entries = list(Endpoint(found(ORDERS.encode(), publish)).manifest.entries())
    assert {"listOrders", "createOrder"} <= {entry.name for entry in entries}
    assert all(set(entry.policy.access.groups) == {"admins"} for entry in entries)


@pytest.mark.parametrize(
    ("publish", "level", "complaint"),
    [
        ({"/notes*": {}}, "warning", "listNotes is left out: its parameter ids"),
        ({"listNotes": "List."}, "error", "listNotes: its parameter ids"),
        ({"tag:trains": {}}, "error", "Did you mean tag:Trains?"),
        ({"*": "Everything."}, "error", "takes no name or description"),
        ({"*": {"group": ["admins"]}}, "error", "Did you mean groups?"),
    ],
)
def test_a_choice_that_cannot_be_met_is_reported(found, publish, level, complaint):
    [problem] = problems(found("swagger", publish))
    assert f": {level}: " in problem and complaint in problem


@pytest.mark.parametrize("name", ["rest", "rest+"])
def test_a_gateways_greedy_path_keeps_its_slashes(found, upstream, name):
    variable = {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
    item = {"x-amazon-apigateway-any-method": {"parameters": [variable]}}
    document = {"openapi": "3.0.1", "paths": {"/maps/{rest+}": item}}
    server = Endpoint(found(document, {"GET /maps/{rest+}": "A map."}))
    [tool] = server.tools()
    assert server.call(tool, {"rest": "../a"}).failure
    assert server.call(tool, {"rest": "north/a.svg"}).text
    assert [request.path for request in upstream.requests] == ["/maps/north/a.svg"]


def test_a_swagger_upload_is_multipart(found, upstream):
    upload = {"operationId": "up", "parameters": [{"name": "f", "in": "formData", "type": "file"}]}
    server = Endpoint(found({"swagger": "2.0", "paths": {"/u": {"post": upload}}}))
    assert server.call("up", {"f": "aGk="}).text
    assert upstream.requests[0].headers.get_content_type() == "multipart/form-data"
    assert b"\r\n\r\nhi\r\n" in upstream.requests[0].body
