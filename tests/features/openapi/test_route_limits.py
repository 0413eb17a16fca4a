"""What an author has kept from a model stays out of its reach."""

import json
import re
from functools import partial
from urllib.parse import parse_qsl, urlsplit

import pytest

from coldcall.compiler.problems import BuildError
from support import problems

TEXT = {"type": "string"}


def document(paths):
    return {"openapi": "3.1.0", "info": {"title": "t", "version": "1"}, "paths": paths}


def get(id, *parameters, **more):
    responses = {"200": {"description": "ok"}}
    return {"get": {"operationId": id, "parameters": parameters, "responses": responses, **more}}


def test_a_value_cannot_lead_to_a_more_specific_operation(api, upstream):
    id = {"name": "id", "in": "path", "required": True, "schema": TEXT}
    paths = {"/u/{id}": get("one", id), "/u/export": get("all"), "/u/{id}:keys": get("keys", id)}
    server = api(document(paths), publish={"one": "One user."})
    for value in "export", "Export", "7:keys":
        assert "another operation" in server.call("one", {"id": value}).failure
    server.call("one", {"id": "exports"})
    assert [request.path for request in upstream.requests] == ["/v1/u/exports"]


def test_a_deep_object_cannot_repeat_a_fixed_value(api, upstream):
    deep = {"name": "f", "in": "query", "style": "deepObject", "schema": {"type": "object"}}
    own = {"description": "Mine.", "query": {"f[tenant]": "mine"}}
    server = api(document({"/o": get("list", deep)}), publish={"list": own})
    assert "is fixed" in server.call("list", {"query": {"f": {"tenant": "other"}}}).failure
    assert upstream.requests == []


def query(name, schema=TEXT, **more):
    return {"name": name, "in": "query", "schema": schema} | more


def record(*names, **more):
    return {"type": "object", "properties": dict.fromkeys(names, TEXT)} | more


DEEP = query("f", {"type": "object"}, style="deepObject")


@pytest.mark.parametrize("kept_by", ["query", "inputs", "api_key"])
@pytest.mark.parametrize(
    ("parameter", "kept", "value"),
    [
        (query("f", record("a", "t")), "t", {"t": "x"}),
        (query("f", record("a", additionalProperties=True)), "t", {"t": "x"}),
        (query("f", record("a", patternProperties={".": TEXT})), "t", {"t": "x"}),
        (query("f", record("a", patternProperties={".": TEXT})), "t", {"T": "x"}),
        (DEEP, "f[t]", {"t": "x"}),
        (DEEP, "f[t]", {"t": ["x"]}),
        (DEEP, "f[t][]", {"t": ["x"]}),
        (query("f", {}), "f[t]", {"t": "x"}),
    ],
)
def test_an_object_cannot_set_a_key_that_is_kept(api, upstream, parameter, kept, value, kept_by):
    limit = {"query": {"query": {kept: "mine"}}, "inputs": {"inputs": ["query.f"]}}
    options = {"publish": {"list": {"description": "Mine."} | limit.get(kept_by, {})}}
    if kept_by == "api_key":
        options["api_key"] = {"query": kept, "secret": "k"}
    paths = {"/o": get("list", parameter, query(kept))}
    server = api(document(paths), env={"COLDCALL_SECRET_K": "mine"}, **options)
    assert server.call("list", {"query": {"f": value}}).failure
    server.call("list", {"query": {"f": {"a": "1"}}})
    [request] = upstream.requests
    sent = [value for _, value in parse_qsl(urlsplit(request.path).query)]
    assert sent == (["1"] if kept_by == "inputs" else ["1", "mine"])


def test_the_keys_of_a_fixed_object_are_fixed_too(api, upstream):
    paths = {"/o": get("list", query("g", record("a", "t")), query("t"), query("f", record("t")))}
    own = {"description": "Mine.", "query": {"f": {"t": "mine"}}}
    server = api(document(paths), publish={"list": own})
    for given in {"t": "x"}, {"g": {"t": "x"}}:
        assert "is fixed" in server.call("list", {"query": given}).failure
    server.call("list", {"query": {"g": {"a": "1"}}})
    assert [request.path for request in upstream.requests] == ["/v1/o?a=1&t=mine"]


def test_inputs_can_show_one_key_of_an_object_that_it_leaves_out(api, upstream):
    paths = {"/o": get("list", DEEP, query("f[a]"), query("g", record("b")), query("b"))}
    own = {"description": "Mine.", "inputs": ["query.f[a]", "query.b"]}
    api(document(paths), publish={"list": own}).call("list", {"query": {"f[a]": "1", "b": "2"}})
    assert [request.path for request in upstream.requests] == ["/v1/o?f%5Ba%5D=1&b=2"]


def form(media_type, schema, *parameters):
    content = {media_type: {"schema": schema, "encoding": {"f": {"style": "deepObject"}}}}
    return {"/o": {"post": get("add", *parameters, requestBody={"content": content})["get"]}}


FORMS = ["application/x-www-form-urlencoded", "multipart/form-data"]


@pytest.mark.parametrize("media_type", FORMS)
def test_an_object_cannot_set_a_form_field_that_inputs_leaves_out(api, upstream, media_type):
    schema = {"type": "object", "properties": {"f": {"type": "object"}, "f[role]": TEXT}}
    own = {"description": "Add.", "inputs": ["f"]}
    server = api(document(form(media_type, schema)), publish={"add": own})
    assert "f[role] is fixed" in server.call("add", {"f": {"role": "admin"}}).failure
    server.call("add", {"f": {"colour": "red"}})
    [request] = upstream.requests
    assert b"red" in request.body


@pytest.mark.parametrize("media_type", FORMS)
@pytest.mark.parametrize("listed", [True, False])
def test_a_form_repeats_a_fixed_query_value_only_if_it_lists_it(api, upstream, media_type, listed):
    schema = record("owner" if listed else "name", additionalProperties=True)
    own = {"description": "Add.", "query": {"owner": "mine"}}
    server = api(document(form(media_type, schema, query("owner"))), publish={"add": own})
    assert ("owner is fixed" in server.call("add", {"owner": "bob"}).body) is not listed
    assert len(upstream.requests) == listed


def test_a_mark_that_means_no_publishes_nothing(api):
    paths = {f"/{word}": get(word, **{"x-mcp-tool": word}) for word in ("no", "Off", "false")}
    assert list(api(document(paths | {"/a": get("a")}), publish={"*": {}}).tools()) == ["a"]


def test_a_reference_does_not_read_a_hidden_file(project, monkeypatch):
    monkeypatch.setenv("UPSTREAM", "https://a.example")
    found = document({"/o": get("a", description={"$ref": "../.env"})})
    files = {"tools/api.yaml": json.dumps(found), ".env": "KEY=secret"}
    files["tools/options.json"] = '{"publish": {"*": {}}}'
    assert "is a hidden file" in str(problems(project("configured", files=files)))


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (403, rb'{"e": "bad abc\/def\u002Bghi="}'),
        (200, rb'{"next": "/o?key\u003dabc%2fdef%2Bghi%3D"}'),
    ],
)
def test_a_key_is_hidden_however_the_reply_escapes_it(api, upstream, status, body):
    options = {"api_key": {"query": "key", "secret": "k"}, "publish": {"a": "A."}}
    server = api(document({"/o": get("a")}), env={"COLDCALL_SECRET_K": "abc/def+ghi="}, **options)
    upstream.respond = lambda request: (status, body)
    reply = server.call("a").body
    assert ("[hidden]" in reply, "def" in reply) == (True, False)


@pytest.mark.parametrize("answer", ["accept", "decline"])
def test_a_pattern_can_have_its_operations_confirmed(api, upstream, answer):
    id = {"name": "$id", "in": "path", "required": True, "schema": TEXT}
    paths = {"/u/{$id}": get("one", id) | {"delete": get("drop", id)["get"]}}
    publish = {"*": {}, "DELETE *": {"confirm": "Drop {$id}?"}}
    server = api(document(paths), {"COLDCALL_STATE_KEY": "k"}, publish=publish)
    call = partial(server.call, "drop", {"id": "7"}, capabilities={"elicitation": {}})
    asked = call().result
    [(key, question)] = asked["inputRequests"].items()
    assert (question["params"]["message"], upstream.requests) == ("Drop 7?", [])
    content = dict.fromkeys(question["params"]["requestedSchema"]["properties"], True)
    responses = {key: {"action": answer, "content": content}}
    call({"requestState": asked["requestState"], "inputResponses": responses})
    server.call("one", {"id": "7"})
    assert [r.method for r in upstream.requests] == ["DELETE"] * (answer == "accept") + ["GET"]


def test_a_route_can_be_confirmed_in_two_calls(api, upstream):
    options = {"publish": {"*": {"confirm": "Sure?", "confirm_fallback": True}}}
    server = api(document(form(FORMS[0], record("a"))), {"COLDCALL_STATE_KEY": "k"}, **options)
    token = re.search(r"confirmation=(\S+)", server.call("add", {"a": "1"}).failure)[1]
    server.call("add", {"a": "1", "confirmation": token})
    assert [request.body for request in upstream.requests] == [b"a=1"]


def test_a_misplaced_argument_is_told_the_names_that_there_are(api):
    server = api(document({"/o": get("list", query("limit"))}), publish={"*": {}})
    assert "(it can have: query)" in server.call("list", {"limit": "1"}).failure


def confirmed(api, paths, question):
    own = {"confirm": question, "confirm_fallback": True}
    return api(document(paths), {"COLDCALL_STATE_KEY": "k"}, publish={"*": own})


def test_a_question_names_what_will_be_sent(api):
    id = {"name": "user.id", "in": "path", "required": True, "schema": TEXT}
    paths = {"/u/{user.id}": get("one", id, query("force", TEXT | {"default": "no"}))}
    server = confirmed(api, paths, "{user.id}, {query.force}?")
    assert "7, no?" in server.call("one", {"user.id": "7"}).failure
    assert "7, yes?" in server.call("one", {"user.id": "7", "query": {"force": "yes"}}).failure


@pytest.mark.parametrize(
    ("question", "field", "said"),
    [
        ("{query.froce}?", "a", "Did you mean query.force?"),
        ("{query[force]}?", "a", "Did you mean query.force?"),
        ("Sure?", "$confirmation", "adds the parameter"),
    ],
)
def test_a_confirmation_that_cannot_work_is_refused(api, question, field, said):
    own = {"description": "Add.", "confirm": question, "confirm_fallback": True}
    with pytest.raises(BuildError, match=said):
        api(document(form(FORMS[0], record(field), query("force"))), publish={"add": own})


def test_what_is_confirmed_cannot_be_sent_in_another_form(api):
    patch, merge = {"schema": {"type": "array"}}, {"schema": record("to")}
    content = {"application/json-patch+json": patch, "application/merge-patch+json": merge}
    paths = form(FORMS[0], record("to", additionalProperties=True))
    paths["/p"] = {"patch": get("change", requestBody={"content": content})["get"]}
    server = confirmed(api, paths, "Pay {to}?")
    edits = [{"op": "replace", "path": "/to", "value": "them"}]
    assert "Invalid arguments" in server.call("change", {"body": edits}).failure
    assert "Invalid arguments" in server.call("add", {"to[]": "them"}).failure


def test_a_nested_field_does_not_open_a_fixed_name(api):
    choices = [{"type": "object", "properties": {"pet": record("owner")}}, record("b")]
    own = {"description": "Add.", "query": {"owner": "mine"}}
    server = api(document(form(FORMS[0], {"anyOf": choices})), publish={"add": own})
    assert "owner is fixed" in server.call("add", {"body": {"b": "1", "owner": "bob"}}).failure


def test_a_shown_object_cannot_set_a_property_of_a_withheld_one(api, upstream):
    def exploded(name, *properties):
        schema = {"type": "object", "properties": dict.fromkeys(properties, TEXT)}
        return {"name": name, "in": "query", "schema": schema}

    paths = {"/u": get("find", exploded("filter", "name", "role"), exploded("scope", "role"))}
    server = api(
        document(paths), publish={"find": {"description": "F.", "inputs": ["query.filter"]}}
    )
    assert server.call("find", {"query": {"filter": {"role": "admin"}}}).failure
    server.call("find", {"query": {"filter": {"name": "a"}}})
    assert [request.path for request in upstream.requests] == ["/v1/u?name=a"]


@pytest.mark.parametrize("media_type", ["application/merge-patch+json", "application/json"])
def test_null_in_a_patch_is_sent_or_refused_and_never_dropped(api, upstream, media_type):
    members = {"name": TEXT, "note": {"type": ["string", "null"]}}
    body = {"content": {media_type: {"schema": {"type": "object", "properties": members}}}}
    paths = {"/u": {"patch": get("edit", requestBody=body)["get"]}}
    server = api(document(paths), publish={"edit": "Edit."})
    assert "name" in server.call("edit", {"name": None, "note": "a"}).failure
    server.call("edit", {"note": None})
    assert [request.body for request in upstream.requests] == [b'{"note":null}']
