"""`ctx.metric`, `ctx.audit`, and what hooks see of a tool."""

import json

import pytest


@pytest.fixture(scope="module")
def server(serve):
    return serve("measured")


def last_record(capsys):
    return json.loads(capsys.readouterr().out.splitlines()[-1])


def test_metrics_and_fields_go_on_this_calls_record_alone(server, capsys):
    metrics = [["Orders"], ["Orders", 2], ["Wait", 1.5, "Seconds"], ["Wait", 2, "Seconds"]]
    fields = {"order": "a\nb", "caller": "forged", "self": 1}
    server.call("measure", {"metrics": metrics, "fields": fields})
    record = last_record(capsys)
    assert (record["Orders"], record["Wait"], record["fields"]) == (3, [1.5, 2], fields)
    assert "caller" not in record
    assert record["_aws"]["CloudWatchMetrics"][1] == {
        "Namespace": "coldcall",
        "Dimensions": [["service", "tool"], ["service"]],
        "Metrics": [{"Name": "Orders", "Unit": "Count"}, {"Name": "Wait", "Unit": "Seconds"}],
    }
    server.call("hints")
    assert last_record(capsys).keys().isdisjoint({"Orders", "fields"})


def test_a_resources_metric_counts_for_the_service(server, capsys):
    server.rpc("resources/read", {"uri": "notes://all"})
    [directive] = last_record(capsys)["_aws"]["CloudWatchMetrics"]
    assert directive["Dimensions"] == [["service"]]


def test_no_metric_can_replace_a_part_of_the_record(server, capsys):
    server.call("measure", {"metrics": [], "fields": {"a": 1}})
    for name in last_record(capsys):
        assert server.call("measure", {"metrics": [[name, 7]], "fields": {}}).failure
        assert last_record(capsys).get(name) != 7


@pytest.mark.parametrize(
    ("metrics", "fields", "words"),
    [
        ([["A", 1, "Dollars"]], {}, "unit must be one of"),
        ([["A", "1"]], {}, "finite number"),
        ([["A"], ["A", 1, "Bytes"]], {}, "already has the unit Count"),
        ([[f"M{n}"] for n in range(51)], {}, "at most 50 metrics"),
        ([["A", 1, "Bytes"]] * 101, {}, "100 values"),
        ([], {"a": "x" * 17_000}, "at most 16384 bytes"),
    ],
)
def test_what_cloudwatch_would_drop_is_an_error(server, capsys, metrics, fields, words):
    assert server.call("measure", {"metrics": metrics, "fields": fields}).failure
    assert words in capsys.readouterr().out


def test_hooks_see_hints_and_a_copy_of_meta(server):
    hints = {"read_only": True, "destructive": False, "idempotent": True, "open_world": False}
    for _ in range(2):
        assert server.call("hints").value == {"seen": [hints, {"team": "sales"}]}


def test_a_record_never_goes_to_a_file_that_a_call_left_as_standard_output(serve, capsys, tmp_path):
    serve("redirecting").call("redirect", {"path": str(tmp_path / "mine")})
    assert last_record(capsys)["tool"] == "redirect"
    assert "audit" not in (tmp_path / "mine").read_text()
