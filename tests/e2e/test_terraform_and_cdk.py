"""The files and commands of docs/terraform-and-cdk.md, as written there, against ministack."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

import toolchain
from coldcall.tooling.build.stack import read_template
from manual import blocks
from support import CLOSED_URL, REPOSITORY, Remote, coldcall

PAGE = REPOSITORY / "docs/terraform-and-cdk.md"
STACK = "orders-mcp"
TERRAFORM, PROVIDER = "terraform=1.15.5", "terraform-provider-aws=6.46.0"
CDK = "aws-cdk@2.1149.0", "aws-cdk-lib@2.278.0", "constructs@10.8.1"
LOOPBACK_ONLY = {"HTTPS_PROXY": CLOSED_URL, "NO_PROXY": "127.0.0.1"}
TOOL = '''from coldcall import tool


@tool
def release() -> str:
    """Names the release that is deployed."""
    return "{}"
'''


def follow(first_words, root, env):
    """Runs the page's block of commands that starts with these words."""
    [script] = [block for block in blocks(PAGE, "sh") if block.startswith(first_words)]
    return toolchain.run("sh", "-ec", script, cwd=root, env=env).stdout


def environment(aws, programs, **more):
    path = os.pathsep.join([*map(str, programs), os.environ["PATH"]])
    return os.environ | {"AWS_ENDPOINT_URL": aws.url, "PATH": path} | more


@pytest.fixture(scope="module")
def aws(aws_over_tls):
    return aws_over_tls


@pytest.fixture(scope="module")
def releases(aws, tmp_path_factory):
    """A new project's packaged.yaml, before and after a change to a tool."""
    root = tmp_path_factory.mktemp("packaged") / "orders"
    coldcall(root.parent, "init", root, check=True)
    packaged = {}
    for release in "first", "second":
        (root / "tools/release.py").write_text(TOOL.format(release))
        follow("sam build", root, environment(aws, [toolchain.python_bin("sam")]))
        packaged[release] = (root / "packaged.yaml").read_text()
    return packaged


def deploy_each(releases, aws, root, first_words, env):
    for release, packaged in releases.items():
        (root / "packaged.yaml").write_text(packaged)
        follow(first_words, root, env)
        server = aws.reach(STACK)
        assert server.call("release").status == 401
        key = aws.client("secretsmanager").get_secret_value(SecretId=server.outputs["KeySecretId"])
        server.token = key["SecretString"]
        assert server.call("release").result["content"][0]["text"] == release
    log = coldcall(root, "logs", "--stack", STACK, env=env, check=True).stdout
    assert log.count("tools/call release ok") == len(releases)
    settings = coldcall(root, "connect", "--stack", STACK, env=env, check=True).stdout
    assert server.outputs["McpUrl"] in settings
    return server


def test_terraform_creates_updates_and_destroys_the_stack(aws, releases, tmp_path):
    terraform = toolchain.conda_program("terraform", TERRAFORM)
    plugins = toolchain.conda_program("", PROVIDER).parent / "plugins"
    (tmp_path / "main.tf").write_text(*blocks(PAGE, "hcl"))
    (tmp_path / "terraformrc").write_text(
        f'provider_installation {{\n filesystem_mirror {{ path = "{plugins}" }}\n}}\n'
    )
    env = environment(
        aws,
        [terraform.parent],
        CHECKPOINT_DISABLE="1",
        **LOOPBACK_ONLY,
        TF_CLI_ARGS_apply="-auto-approve",
        TF_CLI_CONFIG_FILE=str(tmp_path / "terraformrc"),
    )

    def run(*words):
        return toolchain.run(terraform, *words, cwd=tmp_path, env=env).stdout

    server = deploy_each(releases, aws, tmp_path, "terraform init", env)
    assert run("output", "-raw", "mcp_url") == server.outputs["McpUrl"]
    assert "No changes." in run("plan")
    run("destroy", "-auto-approve")
    assert server.call("release").status == 404


def test_the_cdk_creates_updates_and_destroys_the_stack(aws, releases, tmp_path):
    (tmp_path / "node_modules").symlink_to(toolchain.npm_packages("cdk", *CDK))
    (tmp_path / "app.mjs").write_text(*blocks(PAGE, "js"))
    (tmp_path / "cdk.json").write_text(json.dumps({"requireApproval": "never", "notices": False}))
    env = environment(
        aws,
        [tmp_path / "node_modules/.bin", toolchain.conda_program("node", "nodejs=22").parent],
        CDK_DISABLE_CLI_TELEMETRY="true",
        CDK_DISABLE_VERSION_CHECK="true",
        CDK_HOME=str(tmp_path / "home"),
        **LOOPBACK_ONLY,
    )
    server = deploy_each(releases, aws, tmp_path, "cdk bootstrap", env)

    # The conditions leave many resources out of this stack, so all are compared too.
    packaged = read_template(tmp_path, "packaged.yaml")
    included = json.loads((tmp_path / f"cdk.out/{STACK}.template.json").read_text())
    for section in "Globals", "Parameters", "Rules", "Conditions", "Resources", "Outputs":
        assert {name: included[section][name] for name in packaged[section]} == packaged[section]
    toolchain.run("cdk", "destroy", "--force", "--app", "node app.mjs", cwd=tmp_path, env=env)
    assert server.call("release").status == 404


def test_a_function_is_built_and_its_log_read_with_no_template_or_stack(aws, tmp_path):
    coldcall(tmp_path, "init", root := tmp_path / "orders", check=True)
    (root / "tools/release.py").write_text(TOOL.format("bare"))
    shutil.rmtree(root / "infra")
    for name in "template.yaml", "samconfig.toml":
        (root / name).unlink()
    env = environment(aws, [Path(sys.executable).parent])
    coldcall(root, "check", check=True)
    follow("coldcall build", root, env)
    machines = {path.read_bytes()[18] for path in (root / "artifact").rglob("*.so")}
    assert machines == {183}  # ELF's number for AArch64

    # ministack runs a function on this machine's processor.
    architecture = "x86_64" if os.uname().machine == "x86_64" else "arm64"
    flags = "--python", "3.13", "--architecture", architecture
    coldcall(root, "build", *flags, "--out", "artifact", check=True)
    archive = shutil.make_archive(str(tmp_path / "function"), "zip", root / "artifact")
    server = serve(aws, Path(archive).read_bytes(), architecture)
    assert server.call("release").result["content"][0]["text"] == "bare"
    assert "tools/call release ok" in follow("coldcall logs", root, env)


def serve(aws, code, architecture):
    """The function and the API that the page describes, made by plain calls."""
    trust = {
        "Effect": "Allow",
        "Principal": {"Service": "lambda.amazonaws.com"},
        "Action": "sts:AssumeRole",
    }
    role = aws.client("iam").create_role(
        RoleName=STACK,
        AssumeRolePolicyDocument=json.dumps({"Version": "2012-10-17", "Statement": [trust]}),
    )
    function = aws.client("lambda").create_function(
        FunctionName=STACK,
        Role=role["Role"]["Arn"],
        Runtime="python3.13",
        Architectures=[architecture],
        Handler="coldcall.handler.lambda_handler",
        Code={"ZipFile": code},
        Timeout=29,
        Environment={"Variables": {"COLDCALL_AUTH": "none"}},
    )
    gateway = aws.client("apigatewayv2")
    api = {"ApiId": gateway.create_api(Name=STACK, ProtocolType="HTTP")["ApiId"]}
    integration = gateway.create_integration(
        **api,
        IntegrationType="AWS_PROXY",
        IntegrationUri=function["FunctionArn"],
        PayloadFormatVersion="2.0",
    )
    target = f"integrations/{integration['IntegrationId']}"
    gateway.create_route(**api, RouteKey="$default", Target=target)
    gateway.create_stage(**api, StageName="$default", AutoDeploy=True)
    aws.client("lambda").add_permission(
        FunctionName=STACK,
        StatementId="gateway",
        Action="lambda:InvokeFunction",
        Principal="apigateway.amazonaws.com",
    )
    return Remote(f"{aws.url}/_aws/execute-api/{api['ApiId']}/$default/mcp")
