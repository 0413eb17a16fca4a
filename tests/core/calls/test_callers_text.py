"""What a caller sends cannot add a header, a log record or a metric."""

from support import records


def test_a_callers_text_stays_text_in_headers_logs_and_metrics(serve, issuer, capsys):
    text = '"\r\nSet-Cookie: a\n{"_aws": 1}00'
    server = serve("marking", env=issuer.env)
    server.token = issuer.token(sub=text, client_id=text)
    replies = [
        server.call("who", {"mark": text}, meta={"traceparent": text}),
        server.rpc(text, revision="2025-06-18"),
    ]
    server.token = issuer.token(iss=text, header={"kid": text})
    replies.append(server.call("who"))
    assert all("Cookie" not in value for reply in replies for value in reply.headers.values())

    output = capsys.readouterr().out
    logged, called, unknown, _ = records(output)
    assert len(output.splitlines()) == 4
    assert logged["message"] == called["caller"] == unknown["method"] == text
    assert ("traceparent" in called, "_aws" in unknown) == (False, False)
