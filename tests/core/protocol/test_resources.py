"""Listing and reading resources, their templates, and prompts."""

import time

import pytest

from support import LEGACY


@pytest.fixture
def server(serve):
    return serve("handbook")


def read(server, uri, **options):
    return server.rpc("resources/read", {"uri": uri}, **options)


def test_only_what_the_project_uses_is_declared(server):
    assert server.rpc("server/discover").result["capabilities"] == {
        "resources": {},
        "prompts": {},
        "completions": {},
        "extensions": {"io.modelcontextprotocol/ui": {}},
    }
    assert server.rpc("tools/list").code == (404, -32601)
    assert server.rpc("resources/subscribe", {"uri": "docs://readme"}, revision=LEGACY[0]).code == (
        200,
        -32601,
    )


def test_lists_follow_access_rules(server):
    listed = server.rpc("resources/list").result["resources"]
    assert [item["uri"] for item in listed] == ["docs://logo", "docs://readme", "ui://chart"]
    assert len(server.rpc("resources/templates/list").result["resourceTemplates"]) == 2
    [prompt] = server.rpc("prompts/list").result["prompts"]
    assert prompt["arguments"][:2] == [
        {"name": "code", "description": "The code.", "required": True},
        {"name": "depth", "required": False},
    ]


def test_text_binary_and_app_resources(server):
    text, binary = read(server, "docs://readme").result, read(server, "docs://logo").result
    assert text["contents"] == [{"uri": "docs://readme", "mimeType": "text/plain", "text": "Hello"}]
    assert binary["contents"] == [{"uri": "docs://logo", "mimeType": "image/png", "blob": "AA=="}]
    assert [(r["ttlMs"], r["cacheScope"]) for r in (text, binary)] == [
        (60_000, "public"),
        (0, "private"),
    ]
    [app] = read(server, "ui://chart").result["contents"]
    assert (app["mimeType"], app["_meta"]) == (
        "text/html;profile=mcp-app",
        {"ui": {"prefersBorder": True}},
    )


@pytest.mark.parametrize(
    ("uri", "text"),
    [
        ("docs://a/b%20c.md", "a/b c.md"),
        ("docs://a..b", "a..b"),
        ("orders://open/2", '["open",2,[],5,1.0]'),
        ("orders://open/2?limit=1&tag=a%26&tag=b&other=x", '["open",2,["a&","b"],1,1.0]'),
    ],
)
def test_template_variables_arrive_decoded_and_typed(server, uri, text):
    assert read(server, uri).result["contents"][0]["text"] == text


@pytest.mark.parametrize(
    ("uri", "values"),
    [
        ("dotted://1.2.3", ["1", "2.3"]),
        ("fragment://1.2.txt#c/d", ["1.2", "c/d"]),
        ("reserved://1/2/3", ["1/2", "3"]),
        ("segments://h/1/2", ["1", "2"]),
        ("exploded://h/1/2", [["1", "2"], None]),
        ("matrix://h;a=1.2", ["1", "2"]),
        ("continued://h?a=1&b=2", ["1", "2"]),
    ],
)
def test_each_operator_matches(serve, uri, values):
    server = serve("operators")
    assert read(server, uri).result["contents"][0]["text"] == repr(values)


def test_no_uri_makes_matching_slow(serve):
    server, started = serve("operators"), time.process_time()
    assert read(server, "x://" + "-" * 2000).code == (200, -32602)
    assert time.process_time() - started < 2


@pytest.mark.parametrize(
    "uri",
    [
        *("other://x", "docs://absent", "orders://open/0", "docs://secret", "docs://%ff"),
        *(
            "docs://../x",
            "docs://a/%2e%2e/x",
            "docs://%2Fetc/passwd",
            "docs://..%5Cx",
            "docs://a%00",
        ),
    ],
)
def test_what_is_missing_hidden_or_outside_its_folder_is_not_found(server, uri):
    modern, legacy = read(server, uri), read(server, uri, revision=LEGACY[0])
    assert (modern.code, legacy.code) == ((200, -32602), (200, -32002))
    assert modern.error["data"] == {"uri": uri}


@pytest.mark.parametrize("path", ["%73ecret", "staff/a", "%73taff/a", "staff%2Fa"])
def test_a_broad_template_does_not_open_what_a_narrow_entry_closes(server, path):
    assert read(server, f"docs://{path}").code == (200, -32602)


def test_a_failing_resource_is_an_error_without_internals(server):
    error = read(server, "orders://open/1").error
    assert (error["code"], "division" in error["message"]) == (-32603, False)
    assert "status must be one of" in read(server, "orders://lost/2").error["message"]


def test_prompt_arguments_are_typed_and_blank_ones_take_their_default(server):
    def get(revision=LEGACY[0], **arguments):
        return server.rpc(
            "prompts/get", {"name": "review", "arguments": arguments}, revision=revision
        )

    first, second = get(code="1", depth="2", tone="").result["messages"]
    assert first == {"role": "user", "content": {"type": "text", "text": "1 2 kind"}}
    assert (second["role"], second["content"]["type"]) == ("assistant", "audio")
    assert get("2024-11-05", code="1").result["messages"][1]["content"]["type"] == "resource"
    assert get(depth="2").code == (200, -32602)
