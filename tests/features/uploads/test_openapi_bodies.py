"""An API's file bodies take the user's file."""

import json

from coldcall.testing import Client
from servers import Loopback

BINARY = {"type": "string", "format": "binary"}
FORM = {
    "type": "object",
    "properties": {"scan": BINARY, "note": {"type": "string"}},
    "required": ["scan"],
}


def operation(name, media_type, schema):
    body = {"required": True, "content": {media_type: {"schema": schema}}}
    return {
        "post": {
            "operationId": name,
            "requestBody": body,
            "responses": {"204": {"description": ""}},
        }
    }


def test_a_whole_body_and_a_part_of_a_form(project, tmp_path):
    paths = {
        "/raw": operation("raw", "image/png", BINARY),
        "/form": operation("form", "multipart/form-data", FORM),
    }
    document = {"openapi": "3.0.3", "info": {"title": "", "version": ""}, "paths": paths}
    (photo := tmp_path / "a b.png").write_bytes(b"\x89PNG")
    with Loopback(lambda request: (204, b"")) as api:
        publish = {"POST /raw": "Raw.", "POST /form": "Form."}
        module = (
            f"import coldcall\ncoldcall.openapi('a.json', base_url={api.url!r}, publish={publish})"
        )
        client = Client(
            project(files={"tools/a.json": json.dumps(document), "tools/api.py": module})
        )
        tools = client.tools()
        assert [tools[name]["_meta"]["openai/fileParams"] for name in ("raw", "form")] == [
            ["body"],
            ["scan"],
        ]
        assert not tools["form"]["inputSchema"].get("required")
        assert not client.call("raw", body=photo).is_error
        assert not client.call("form", scan=photo, note="hi").is_error
        assert "needs a file as scan" in client.call("form").text
    raw, form = api.requests
    assert raw.body == b"\x89PNG"
    assert b'filename="a b.png"\r\nContent-Type: image/png\r\n\r\n\x89PNG' in form.body
