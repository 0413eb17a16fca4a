"""The templates under their linters, and each way of signing in on the emulator."""

import graphlib
import json
import os
import re

import pytest

from coldcall.tooling.build.stack import read_template
from logins import App
from support import REPOSITORY, coldcall
from toolchain import python_bin, run, sam

TEMPLATES = [REPOSITORY / "template.yaml", *sorted(REPOSITORY.glob("infra/*.yaml"))]


def test_both_versions_of_cfn_lint_pass():
    run(python_bin("cfn-lint") / "cfn-lint", *TEMPLATES)
    for template in TEMPLATES:
        sam(REPOSITORY, "validate", "--lint", "--template", template)


def test_checkov_passes_and_every_skip_has_a_reason():
    flags = ["--skip-download", "--framework", "cloudformation", "--output", "json"]
    report = json.loads(run(python_bin("checkov") / "checkov", *flags, "-f", *TEMPLATES).stdout)
    assert report["summary"]["passed"] > 0
    assert report["summary"]["parsing_errors"] == 0
    for skipped in report["results"]["skipped_checks"]:
        assert skipped["check_result"]["suppress_comment"].endswith(".")


def references(node):
    if isinstance(node, list):
        for item in node:
            yield from references(item)
    elif isinstance(node, dict):
        for key, value in node.items():
            if key in ("Ref", "Fn::GetAtt", "DependsOn"):
                yield from (
                    name.partition(".")[0]
                    for name in ([value] if isinstance(value, str) else value)
                )
            elif key == "Fn::Sub":
                yield from re.findall(r"\$\{(\w+)", json.dumps(value))
            yield from references(value)


def test_no_mode_has_a_dependency_cycle():
    """Both branches of every condition count here, so this covers every Auth at once."""
    script, source = REPOSITORY / "tests/e2e/translate.py", TEMPLATES[0].read_text()
    translated = json.loads(run(python_bin("sam") / "python", script, input=source).stdout)
    graphs = [
        {name: set(references(resource)) for name, resource in template["Resources"].items()}
        for template in [translated, *(read_template(p.parent, p.name) for p in TEMPLATES[1:])]
    ]
    assert {"Api", "Cognito", "ApiKey", "Role", "LastingData"} <= graphs[0]["McpFunction"]
    for graph in graphs:
        graphlib.TopologicalSorter(graph).prepare()


def environment(aws, stack, function):
    resources = aws.client("cloudformation").describe_stack_resources(StackName=stack)
    names = {r["LogicalResourceId"]: r["PhysicalResourceId"] for r in resources["StackResources"]}
    configuration = aws.client("lambda").get_function_configuration(FunctionName=names[function])
    return configuration["Environment"]["Variables"]


def test_rules_refuse_an_incomplete_choice(aws, built):
    with pytest.raises(AssertionError, match="Auth=oauth needs Issuer"):
        aws.deploy(built, "incomplete", Auth="oauth")


def test_a_stack_with_its_own_issuer_checks_tokens_and_reads_secrets(aws, built, issuer):
    secrets = aws.client("secretsmanager")
    existing = secrets.create_secret(Name="existing", SecretString="mapped")["ARN"]
    server = aws.deploy(
        built,
        "oauth",
        Auth="oauth",
        Issuer=issuer.url,
        PageClientId="page",
        SecretNames="db",
        SecretArns=existing,
    )
    secrets.create_secret(Name=server.outputs["SecretsPrefix"] + "word", SecretString="hush")
    url = server.outputs["McpUrl"]

    assert server.call("whisper").status == 401
    assert server.get("/.well-known/oauth-protected-resource/mcp").json["resource"] == url
    server.token = issuer.token(aud="https://elsewhere.example")
    assert server.call("whisper").status == 401
    server.token = issuer.token(aud=url)
    assert server.call("whisper", {"name": "word"}).text == "ada: hush"
    assert server.call("whisper", {"name": "db"}).text == "ada: mapped"

    callback = url.removesuffix("/mcp") + "/pages/callback"
    settings = coldcall(
        built, "connect", "--stack", "oauth", env=os.environ | {"AWS_ENDPOINT_URL": aws.url}
    )
    assert f"Callback: {callback}\n" in settings.stdout
    assert environment(aws, "oauth", "McpFunction")["COLDCALL_PAGE_CLIENT_ID"] == "page"


def test_both_functions_are_given_the_lasting_table_and_its_key(aws, open_stack):
    name, key = open_stack.outputs["DataTableName"], open_stack.outputs["DataSecretId"]
    for function in "McpFunction", "WorkerFunction":
        given = environment(aws, "open", function)
        assert (given["COLDCALL_DATA_TABLE"], given["COLDCALL_DATA_SECRET_ID"]) == (name, key)
    table = aws.client("dynamodb").describe_table(TableName=name)["Table"]
    assert [part["AttributeName"] for part in table["KeySchema"]] == ["pk", "sk"]
    assert len(aws.client("secretsmanager").get_secret_value(SecretId=key)["SecretString"]) == 64
    # ministack does not apply deletion policies inside a nested stack.
    for resource in read_template(REPOSITORY, "infra/data.yaml")["Resources"].values():
        assert resource["DeletionPolicy"] == resource["UpdateReplacePolicy"] == "Retain"


def test_a_stack_with_a_key_admits_only_that_key(aws, built):
    server = aws.deploy(built, "key", Auth="key")
    secret = aws.client("secretsmanager").get_secret_value(SecretId=server.outputs["KeySecretId"])
    server.token = secret["SecretString"][:-1]
    assert server.call("describe", {"size": 1}).status == 401
    server.token = secret["SecretString"]
    assert server.call("describe", {"size": 1}).text == "Hello, 1 Byte"

    env = os.environ | {"AWS_ENDPOINT_URL": aws.url}
    settings = coldcall(built, "connect", "--stack", "key", env=env).stdout
    assert server.outputs["McpUrl"] in settings
    assert ("MCP_KEY" in settings, server.token in settings) == (True, False)
    assert "PageClientId" not in settings


def test_the_cognito_stack_deploys(aws, cognito_stack, pools_login):
    server = cognito_stack
    outputs, cognito = server.outputs, aws.client("cognito-idp")
    pool, origin = {"UserPoolId": outputs["UserPoolId"]}, outputs["McpUrl"].removesuffix("/mcp")
    metadata = server.get("/.well-known/oauth-authorization-server").json
    assert metadata["issuer"] == outputs["Issuer"] == origin
    assert metadata["token_endpoint"] == outputs["TokenUrl"]
    assert metadata["authorization_endpoint"] == outputs["AuthorizationUrl"]
    client = cognito.describe_user_pool_client(**pool, ClientId=outputs["ClientId"])
    assert client["UserPoolClient"]["CallbackURLs"] == [outputs["PageCallbackUrl"]]

    script = App(server, pools_login, outputs["MachineClientId"])
    asked = {"grant_type": "client_credentials", "scope": outputs["Scope"]}
    script.tokens = script.send(**asked, client_secret="machine-secret").json
    assert script.call("describe", {"size": 1}).text == "Hello, 1 Byte"
    # ministack does not apply deletion policies inside a nested stack.
    nested = read_template(REPOSITORY, "infra/cognito.yaml")
    assert nested["Resources"]["UserPool"]["DeletionPolicy"] == "Retain"


def test_a_plain_deploy_closes_an_opened_stack_and_finds_its_users(aws, built, cognito_template):
    def deploy(**parameters):
        return aws.deploy(built, "switching", "-t", cognito_template, **parameters)

    cognito, first = aws.client("cognito-idp"), deploy(Auth="cognito").outputs
    user = {"UserPoolId": first["UserPoolId"], "Username": "ada@example.com"}
    cognito.admin_create_user(**user, MessageAction="SUPPRESS")
    assert deploy(Auth="none").call("describe", {"size": 1}).status == 200
    server = deploy()
    assert server.call("describe", {"size": 1}).status == 401
    for name in "UserPoolId", "Issuer", "ClientId":
        assert server.outputs[name] == first[name]
    assert cognito.admin_get_user(**user)["Enabled"]
    with pytest.raises(AssertionError, match="needs KeepUserPool=true"):
        deploy(Auth="cognito", KeepUserPool="false")


def test_a_stack_can_do_without_a_pool(aws, built):
    aws.deploy(built, "poolless", Auth="key", KeepUserPool="false")
    made = aws.client("cloudformation").describe_stack_resources(StackName="poolless")
    assert "Cognito" not in [each["LogicalResourceId"] for each in made["StackResources"]]
