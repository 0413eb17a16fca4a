"""Arrays, frames, rows and addresses as results."""

import pytest

EXPECTED = {
    "scalars": [1, True, 0.1, None, 2],
    "strided": [[0, 0.3], [0.2, 0.5]],
    "masked": [[1, None], [1, None]],
    "structured": [{"a": 1, "b": None}],
    "times": [["2030-01-31T00:00:00", None], "2030-01-31", "P0DT90S"],
    "columns": [
        {"int": 2**60 + 1, "float": 0.1, "nullable": 0.1, "text": "a", "kind": 1}
        | {"at": "2030-01-31T00:00:00+00:00", "took": "P0DT90S", "7": 1.5},
        dict.fromkeys(["int", "float", "nullable", "text", "kind", "at", "took", "7"]),
    ],
    "sorted": [{"index": 2, "city": "a", "n": 3}, {"index": 1, "city": "b", "n": 2}],
    "grouped": [{"city": "a", "n": 4}, {"city": "b", "n": 2}],
    "by month": [{"index": 1, "n": 3}, {"index": 2, "n": 3}],
    "frame by year": [{"index": 2030, "n": 6}],
    "picked": [{"index": 2, "n": 3}, {"index": 0, "n": 1}, {"index": 1, "n": 2}],
    "years": [{"index": 2021, "value": 10}, {"index": 2024, "value": 12}],
    "counted": [{"index": 0, "count": 2}, {"index": 1, "count": 1}],
    "aggregated": [{"city": "a", "n.max": 3}, {"city": "b", "n.max": 2}],
    "levels": [{"city": "a", "n": 1, "value": 1}],
    "repeated index": [{"city": "a", "n": 1}],
    "counts": [{"index": 7, "count": 2}],
    "series": [[1, 2, 3], {"city": "a", "n": 1}, []],
    "polars": [{"x": 0.1, "v": [0.1]}, {"x": None, "v": None}],
    "nested": [{"held": [0, 1]}, {"held": [1, None]}, {"1": None}],
    "structured result": {"rows": [{"city": "a", "n": 1}]},
    "addresses": ["10.0.0.0/8", "::1/64"],
    "rows": [{"id": 1, "name": "x"}] * 6,
    "tuples": [{"a": None}],
    "join": [1, 2],
}


@pytest.fixture(scope="module")
def server(serve):
    return serve("data")


@pytest.mark.parametrize("name", EXPECTED)
def test_a_librarys_value_is_a_result(server, name):
    assert server.call("give", {"name": name}).value == EXPECTED[name]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("huge", "over 1,600,000 cells"),
        ("lazy", ".collect()"),
        ("twice", "columns 1 and 2"),
        ("infinite", "infinity"),
        ("complex", "type complex"),
    ],
)
def test_a_value_without_a_json_form_names_the_cause(server, name, cause):
    assert cause in server.call("give", {"name": name}).failure


@pytest.mark.parametrize(("host", "following"), [("10.0.0.1", "10.0.0.2"), ("::1", "::2")])
def test_their_classes_are_types(server, host, following):
    assert server.tools()["report"]["outputSchema"]["properties"]["frame"]["type"] == "array"
    assert server.call("report", {"host": host}).value == {
        "frame": [{"city": "a", "n": 1}],
        "other": None,
        "vector": [1],
        "mean": None,
        "host": following,
    }


@pytest.mark.parametrize("host", ["10.0.0.256", 5])
def test_a_wrong_address_is_refused(server, host):
    assert "host" in server.call("report", {"host": host}).failure


def test_the_return_type_filters_frames_and_rows(server):
    found = server.call("places").value
    assert found == {"frame": [{"city": "a"}], "rows": [{"city": "a"}]}


def test_rows_stay_arrays_where_the_return_type_says_so(server):
    reply = server.call("pairs")
    assert (reply.value, reply.text) == ([[1, "x"]] * 2, '[[1,"x"],[1,"x"]]')
