"""A result that cannot be encoded is refused with the place of the part at fault."""

import pytest

PATHS = dict.fromkeys(
    ["dicts", "generator", "frame", "pydantic", "pydantic object", "msgspec", "structured"],
    "rows[1].price",
) | {
    "meta": "_meta.price",
    "odd keys": r"['unit\nprice']['7']",
    "long key": "k" * 200 + "...",
    "key": "rows",
    "set": "rows",
    "reshaped": "rows",
    "reshaped object": "rows",
}


@pytest.fixture(scope="module")
def server(serve):
    return serve("misplaced")


@pytest.mark.parametrize("name", PATHS)
def test_the_path_is_named(server, name):
    assert (
        f"cannot be sent: at {PATHS[name]}, it holds" in server.call("give", {"name": name}).failure
    )


def test_the_whole_result_has_no_path(server):
    assert "cannot be sent: it holds NaN" in server.call("give", {"name": "whole"}).failure


def test_a_resource_names_it_too(server):
    assert (
        "at [0].price, " in server.rpc("resources/read", {"uri": "prices://all"}).error["message"]
    )


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("dicts", "rows[1].price"),
        ("model", "rows[1].price"),
        ("frame", "rows[1].price"),
        ("frame in a model", "rows"),
        ("object", "rows[1]"),
        ("tuple", "rows[1]"),
    ],
)
def test_a_path_holds_nothing_that_the_filter_drops(server, name, path):
    reply = server.call("shelf", {"name": name})
    assert f"at {path}, " in reply.failure
    assert "hidden" not in reply.body
