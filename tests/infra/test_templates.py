"""What AWS needs of the templates, and neither a linter nor the emulator would notice."""

import re

import pytest

from coldcall.tooling.build.stack import read_template
from support import REPOSITORY

STACK = read_template(REPOSITORY)


def properties(name, template="template.yaml"):
    return read_template(REPOSITORY, template)["Resources"][name]["Properties"]


def is_allowed(path):
    return re.fullmatch(STACK["Parameters"]["Path"]["AllowedPattern"], path)


@pytest.mark.parametrize("path", ["/mcp", "/.mcp", "/v1.2/mcp", "/files/mcp", "/pages/mcp"])
def test_an_allowed_path_is_served_beside_the_files_and_the_page(with_page, path):
    assert is_allowed(path)
    url = f"https://mcp.example.com{path}"
    server = with_page("", URL=url, BUCKET="files", FILES_URL="https://mcp.example.com/files/")
    assert server.get(f"/.well-known/oauth-protected-resource{path}").json["resource"] == url
    assert server.send("POST", path, {}, "{}").status == 401
    assert server.get("/pages/callback").headers["content-type"].startswith("text/html")


@pytest.mark.parametrize(
    "path", ["", "/", "mcp", "/mcp/", "//mcp", "/.", "/..", "/a/../b", "/a/./b", "/.well-known/a"]
)
def test_a_path_that_a_client_would_rewrite_or_that_hides_the_metadata_is_refused(path):
    assert not is_allowed(path)


def test_the_gateway_logs_under_the_prefix_that_needs_no_room_in_the_accounts_policy():
    group, _ = properties("Stage")["AccessLogSettings"]["DestinationArn"]["Fn::GetAtt"]
    assert properties(group)["LogGroupName"]["Fn::Sub"].startswith("/aws/vendedlogs/")


def test_the_public_client_may_ask_for_every_scope_that_the_pool_advertises():
    allowed = properties("PublicClient", "infra/cognito.yaml")["AllowedOAuthScopes"]
    assert [name for name in ("openid", "email", "phone", "profile") if name not in allowed] == []


def test_both_functions_throttles_raise_an_alarm():
    passed = properties("Monitoring")["Parameters"]
    resources = read_template(REPOSITORY, "infra/monitoring.yaml")["Resources"].values()
    alarms = [
        r["Properties"] for r in resources if r["Properties"].get("MetricName") == "Throttles"
    ]
    assert [passed[alarm["Dimensions"][0]["Value"]["Ref"]] for alarm in alarms] == [
        {"Ref": "McpFunction"},
        {"Fn::If": ["HasTasks", {"Ref": "WorkerFunction"}, ""]},
    ]


def test_the_workers_limit_is_the_parameter_itself():
    scaling = properties("WorkerSource")["ScalingConfig"]
    assert scaling == {"MaximumConcurrency": {"Ref": "WorkerConcurrency"}}


def test_the_pool_is_only_a_place_to_log_in():
    assert properties("PublicClient", "infra/cognito.yaml")["CallbackURLs"] == [
        {"Ref": "PageCallbackUrl"}
    ]
    assert "LambdaConfig" not in properties("UserPool", "infra/cognito.yaml")


def test_the_function_that_cloudformation_waits_for_is_in_no_vpc():
    assert properties("KeysFunction")["VpcConfig"] == {"Ref": "AWS::NoValue"}
    assert properties("SigningKeys")["ServiceTimeout"] > properties("KeysFunction")["Timeout"]
