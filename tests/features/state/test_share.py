"""`ctx.share`, locally. tests/e2e/test_state.py tries the bucket."""

import gc
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from coldcall.testing import Client
from manual import write_examples
from support import REPOSITORY, outcome_of


@pytest.fixture(scope="module")
def client(project):
    return Client(project("keeper"))


def link(client, name="a.csv", **arguments):
    [block] = client.call("hand_over", name=name, **arguments).content
    return block


@pytest.mark.parametrize(
    ("kind", "name", "mime_type", "body"),
    [
        ("text", "a.csv", "text/csv", "é,1\r\n".encode()),
        ("text", "notes", "text/plain", "é,1\r\n".encode()),
        ("bytes", "a.csv.gz", "application/octet-stream", b"\xff\x00"),
        ("path", "chart.PNG", "image/png", bytes(range(256)) * 30_000),
    ],
    ids=["csv", "plain", "packed", "path"],
)
def test_the_link_downloads_the_file(client, kind, name, mime_type, body):
    block = link(client, name, kind=kind)
    assert (block["name"], block["mimeType"], block["size"]) == (name, mime_type, len(body))
    with urlopen(block["uri"]) as reply:
        assert (reply.read(), reply.headers.get_content_type()) == (body, mime_type)


def test_a_name_stays_text(client):
    with urlopen(link(client, '../a";\r\nSet-Cookie: é=%41\u202e.csv')["uri"]) as reply:
        assert "Set-Cookie" not in reply.headers
        assert reply.headers["Content-Disposition"] == (
            'attachment; filename=".._a____Set-Cookie_ ___41_.csv"; '
            "filename*=UTF-8''.._a%22%3B__Set-Cookie%3A%20%C3%A9%3D%2541_.csv"
        )


def test_a_link_expires_and_cannot_be_prolonged(client, advance):
    uri = link(client, seconds=60)["uri"]
    advance(62)
    start, _, rest = uri.rpartition("/")
    for attempt in uri, f"{start}/9{rest[1:]}", f"{start}/../../store.sqlite":
        with pytest.raises(HTTPError, match="404") as refusal:
            urlopen(attempt)
        with refusal.value as page:
            assert b"<h1>This link has expired or is incomplete</h1>" in page.read()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"seconds": 0}, "1 to 86400 seconds"),
        ({"seconds": 86_401}, "1 to 86400 seconds"),
        ({"name": ""}, "1 to 200 characters"),
        ({"mime_type": "text/csv\r\nX: 1"}, "form of text/csv"),
    ],
)
def test_bad_options_are_named(client, arguments, words):
    assert words in link(client, **arguments)["text"]


def test_the_manuals_background_export(tmp_path):
    client = Client(write_examples(REPOSITORY / "docs/background.md", tmp_path))
    [block] = client.call("export_squares", rows=3).content
    with urlopen(block["uri"]) as reply:
        assert reply.read() == b"0,0\r\n1,1\r\n2,4\r\n"


def test_a_link_outlives_the_test_client_that_got_it(project):
    block = link(Client(project("keeper")))
    gc.collect()
    with urlopen(block["uri"]) as reply:
        assert reply.read().decode() == "é,1\r\n"


def test_a_file_of_the_command_lines_can_be_opened_and_erased(project):
    root = project("keeper")
    uri = outcome_of(root, "call", "hand_over", "name=a.csv")[1].removeprefix("a.csv: ").strip()
    with urlopen(uri) as file:
        assert file.read().decode() == "é,1\r\n"
    assert outcome_of(root, "users", "erase", "local", "--local", "--yes")[0] == 0
    assert list(root.glob(".coldcall/files/*/*")) == []


def test_a_stack_without_the_bucket_says_what_it_lacks(serve):
    server = serve("keeper")
    assert "COLDCALL_BUCKET" in server.call("hand_over", {"name": "a"}).failure


def test_arguments_in_the_wrong_form_are_named(project):
    root = project("swapped")
    with pytest.raises(TypeError, match="the data first"):
        Client(root, raise_errors=True).call("swapped")
    with pytest.raises(TypeError, match=r"Caller\('bob'\)"):
        Client(root, caller="bob")
