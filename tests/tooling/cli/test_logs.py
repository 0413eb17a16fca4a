"""`coldcall logs`, against a CloudWatch that gives one line a page, and delivers late."""

import json
import time
from types import SimpleNamespace

import pytest

from coldcall.core.aws import clients
from coldcall.tooling.cli import logs, stacks
from coldcall.tooling.cli.main import main
from servers import Loopback

RESOURCES = b"""<Response><ListStackResourcesResult><StackResourceSummaries><member>
<LogicalResourceId>FunctionLog</LogicalResourceId><PhysicalResourceId>group</PhysicalResourceId>
</member></StackResourceSummaries></ListStackResourcesResult></Response>"""


class CloudWatch(Loopback):
    def __init__(self):
        super().__init__()
        self.events, self.patterns, self.now = [], set(), time.time()

    def write(self, text, age=0, stream="a"):
        at = int((self.now - age) * 1000)
        self.events.append({"timestamp": at, "logStreamName": stream, "message": text + "\n"})

    def audit(self, request_id, age=0, **more):
        record = {"message": "audit", "request_id": request_id, "method": "tools/call"}
        record |= {"outcome": "ok", "status": 200, "duration_ms": 3.2}
        self.write(json.dumps(record | more), age)

    def respond(self, request):
        if b"ListStackResources" in request.body:
            return 200, RESOURCES
        asked = json.loads(request.body)
        self.patterns.add(pattern := asked.get("filterPattern", ""))
        found = [
            event
            for event in sorted(self.events, key=lambda event: event["timestamp"])
            if event["timestamp"] >= asked["startTime"]
            and event["logStreamName"] in asked.get("logStreamNames", "ab")
            and (pattern.startswith("{") or pattern.strip('"') in event["message"])
        ]
        at = int(asked.get("nextToken", -1))  # The first page is empty.
        more = {"nextToken": str(at + 1)} if at + 1 < len(found) else {}
        return 200, {"events": found[at : at + 1] if at >= 0 else [], **more}


@pytest.fixture
def log(monkeypatch, tmp_path, capsys):
    def show(*flags, status=0, source=("--stack", "demo")):
        assert main(["logs", *source, *flags]) == status
        output, server.errors = capsys.readouterr()
        return [line.partition("Z  ")[2] or line for line in output.splitlines()]

    with CloudWatch() as server:
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
        stacks.client.cache_clear()
        server.show = show
        yield server
    stacks.client.cache_clear()


def ids(lines):
    return [line.rpartition("request_id=")[2] for line in lines]


def test_a_record_shows_an_authors_fields_and_metrics(log):
    metrics = {"CloudWatchMetrics": [{"Metrics": [{"Name": "Calls"}, {"Name": "Rows"}]}]}
    log.audit("1", name="find", caller="ada", fields={"q": "a b"}, Calls=1, Rows=7, _aws=metrics)
    log.write('{"level": "INFO", "message": "audit", "outcome": "ok"}')
    assert log.show() == [
        'tools/call find ok 200 3ms caller=ada request_id=1 fields.q="a b" metrics.Rows=7'
    ]


def test_filters_match_exactly_and_stay_out_of_the_pattern(log):
    odd = 'a" || $.caller = "*'
    for id, (tool, caller) in enumerate([("find", odd), ("find", "ab"), ("finder", odd)]):
        log.audit(str(id), tool=tool, caller=caller)
    assert ids(log.show("--tool", "find", "--caller", odd)) == ["0"]
    assert log.patterns == {'{ ($.message = "audit") && ($.tool = "find") }'}


def test_a_callers_text_stays_on_its_line(log):
    log.audit("1", method="x\n\x1b[2J\u202e\u2028\x9b\ud800")
    assert log.show() == [r'"x\n\u001b[2J\u202e\u2028\x9b\ud800" ok 200 3ms request_id=1']


def test_a_request_brings_its_other_lines_and_no_others(log):
    log.write("START RequestId: r0 Version: $LATEST")
    log.audit("r0", method="r1")
    log.write("START RequestId: r1 Version: $LATEST")
    log.write("printed")
    log.write("printed elsewhere", stream="b")
    log.write(json.dumps({"level": "ERROR", "message": "Failed", "exception": "Trace\nOops"}))
    log.write("REPORT RequestId: r1\tDuration: 3 ms")
    log.write("afterwards")
    assert log.show("--request", "r1.") == [
        *("START RequestId: r1 Version: $LATEST", "printed"),
        *("ERROR Failed", "    Trace", "    Oops", "REPORT RequestId: r1  Duration: 3 ms"),
    ]


def test_following_shows_each_record_once_however_late(log, monkeypatch):
    def wait(seconds):
        if not arrivals:
            raise KeyboardInterrupt
        log.audit(*arrivals.pop(0))

    monkeypatch.setattr(logs, "time", SimpleNamespace(time=time.time, sleep=wait))
    log.audit("old", 1800)
    log.audit("new")
    arrivals = [("late", 120), ("twin", 0), ("twin", 0)]
    assert ids(log.show("--follow", status=130)) == ["old", "new", "late", "twin", "twin"]


def test_an_empty_answer_says_how_to_look_further(log):
    log.audit("1", 7200)
    assert log.show() == []
    assert "--since" in log.errors
    assert ids(log.show("--since", "3h")) == ["1"]


@pytest.mark.parametrize(
    "flags", [("--since", "soon"), ("--request", '" ?a'), ("--request", "1", "--tool", "a")]
)
def test_a_bad_flag_is_named_before_aws_is_asked(log, flags):
    log.show(*flags, status=2)
    assert "request" in log.errors or "--since" in log.errors
    assert log.requests == []


GROUP = "--log-group", "/aws/lambda/mcp"


@pytest.mark.parametrize("flags", [(), ("--request", "r1"), ("--caller", "ada@example.com")])
def test_a_log_group_is_read_with_no_stack(log, flags):
    log.audit("r1", caller="ada@example.com")
    assert ids(log.show(*flags, source=GROUP)) == ["r1"]
    assert {json.loads(sent.body)["logGroupName"] for sent in log.requests} == {"/aws/lambda/mcp"}


def test_a_log_group_is_looked_for_in_the_configurations_region(log, tmp_path):
    (tmp_path / "samconfig.toml").write_text('[live.deploy.parameters]\nregion = "eu-west-3"')
    clients.session.cache_clear()
    log.show("--config-env", "live", source=GROUP)
    clients.session.cache_clear()
    assert "/eu-west-3/logs/" in log.requests[0].headers["Authorization"]


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        ((), "Give --log-group NAME, or --stack NAME."),
        ((*GROUP, "--stack", "demo"), "give only one"),
        (("--log-group", ""), "takes a name"),
        (("--log-group", "arn:aws:logs:us-east-1:1:log-group:mcp:*"), "takes a name"),
        ((*GROUP, "--config-env", "typo"), "has no [typo.deploy.parameters]"),
        (("--stack", "demo", "--config-env", "typo"), "has no [typo.deploy.parameters]"),
    ],
)
def test_an_unclear_source_is_refused_before_aws_is_asked(log, source, advice):
    log.show(source=source, status=2)
    assert advice in log.errors
    assert log.requests == []
