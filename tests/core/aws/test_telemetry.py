"""The audit record and the metrics that a request leaves."""

from aws_lambda_powertools.metrics import EphemeralMetrics

from support import records


def test_each_request_leaves_one_audit_record_without_its_values(serve, issuer, capsys):
    server = serve("vault", env=issuer.env | {"COLDCALL_SECRET_PAYLOAD": "hunter2"})
    trace = f"00-{'a' * 32}-{'b' * 16}-01"
    server.call("read")
    server.token = issuer.token()
    server.call("read", {"name": "payload"}, meta={"traceparent": trace})
    server.call("read", {"name": ["payload"]})
    server.call("invented")
    output = capsys.readouterr().out
    assert not any(text in output for text in ("hunter2", "payload", server.token, "invented"))

    refused, served, failed, unknown = records(output)
    assert (refused["outcome"], refused["status"]) == ("unauthorized", 401)
    expected = {"caller": "ada", "client": "app", "method": "tools/call", "tool": "read"}
    expected |= {"revision": "2026-07-28", "outcome": "ok", "traceparent": trace}
    assert expected.items() <= served.items()
    [metrics] = served["_aws"]["CloudWatchMetrics"]
    assert metrics["Dimensions"] == [["service", "tool"], ["service"]]
    assert [served[metric["Name"]] for metric in metrics["Metrics"]] == [
        1,
        0,
        served["duration_ms"],
    ]
    assert (failed["outcome"], failed["Errors"], failed["status"]) == ("invalid_arguments", 1, 200)
    assert "_aws" not in unknown

    powertools = EphemeralMetrics(namespace="coldcall", service="demo")
    powertools.add_dimension("tool", "read")
    for name, unit in {"Calls": "Count", "Errors": "Count", "Latency": "Milliseconds"}.items():
        powertools.add_metric(name, unit, 1)
    [theirs] = powertools.serialize_metric_set()["_aws"]["CloudWatchMetrics"]
    assert metrics | {"Dimensions": None} == theirs | {"Dimensions": None}
