"""Built artifacts on a bare Python: the trimmed starter, and those that must stay whole."""

import json
import shutil
import urllib.request
import zipfile
from contextlib import contextmanager

import pytest

import toolchain
from coldcall.tooling.build import cache, trimming
from coldcall.tooling.local.events import http_event
from support import META, REPOSITORY, Reply, Speaker, coldcall, eventually

PROJECTS = REPOSITORY / "tests/e2e/projects/trimming"


class Function(Speaker):
    def __init__(self, url):
        self.url = url

    def invoke(self, event):
        return json.load(urllib.request.urlopen(self.url, json.dumps(event).encode()))

    def send(self, method, path, headers, body):
        reply = self.invoke(http_event(method, path, headers.items(), body))
        return Reply(reply["statusCode"], reply["headers"], reply["body"])


@pytest.fixture(scope="module")
def starter(tmp_path_factory):
    root = tmp_path_factory.mktemp("trimming") / "starter"
    coldcall(root.parent, "init", root, check=True)
    return root


@pytest.fixture
def root(starter):
    """One project, so that each test meets the cache that the others left."""
    settings = (starter / "pyproject.toml").read_text()
    yield starter
    (starter / "pyproject.toml").write_text(settings)
    (starter / "tools/added.py").unlink(missing_ok=True)


def build(root, tool=None):
    if tool:
        shutil.copy(tool, root / "tools/added.py")
    coldcall(root, "build", "--out", root / "out", check=True)
    return root / "out"


@contextmanager
def function(artifact, **env):
    log = artifact.with_name("log")
    with toolchain.lambda_emulator(artifact, log, {"COLDCALL_AUTH": "none"} | env) as url:
        yield Function(url)


def test_the_starter_takes_at_most_50_mb(root):
    assert sum(status.st_size for _, status in cache.files(build(root))) <= 50 * 2**20


def test_its_own_boto3_reaches_each_service_that_stays(root):
    """Were it gone, Lambda's boto3 would be imported, and run on another version's botocore."""
    code = (
        f"import boto3; [boto3.client(name) for name in {list(trimming.SERVICES)}]\n"
        "boto3.resource('dynamodb'); boto3.resource('s3')"
    )
    toolchain.run(toolchain.python_bin("runtime") / "python", "-Bc", code, cwd=build(root))


def test_a_trimmed_artifact_logs_and_uses_secrets_tables_the_queue_and_the_bucket(root, aws):
    artifact = build(root, PROJECTS / "features.py")
    assert not (artifact / "botocore/data/ec2").exists()
    for table, keys in ("trim-tasks", {"pk": "HASH"}), ("trim-data", {"pk": "HASH", "sk": "RANGE"}):
        aws.client("dynamodb").create_table(
            TableName=table,
            BillingMode="PAY_PER_REQUEST",
            AttributeDefinitions=[{"AttributeName": key, "AttributeType": "S"} for key in keys],
            KeySchema=[{"AttributeName": key, "KeyType": kind} for key, kind in keys.items()],
        )
    aws.client("s3").create_bucket(Bucket="trim-files")
    for name in "trim/word", "trim-key":
        aws.client("secretsmanager").create_secret(Name=name, SecretString="open sesame " * 4)
    queue = aws.client("sqs").create_queue(QueueName="trim-tasks")["QueueUrl"]
    names = {
        "TABLE": "trim-tasks",
        "QUEUE_URL": queue,
        "DATA_TABLE": "trim-data",
        "DATA_SECRET_ID": "trim-key",
        "STATE_SECRET_ID": "trim-key",
        "BUCKET": "trim-files",
        "FILES_URL": "https://example.com/files/",
        "SECRETS_PREFIX": "trim/",
    }
    env = {f"COLDCALL_{name}": value for name, value in names.items()}
    key = {"COLDCALL_AUTH": "key", "COLDCALL_KEY": "k" * 40}
    with function(artifact, AWS_ENDPOINT_URL=aws.url, **env, **key) as server:
        server.token = key["COLDCALL_KEY"]
        reply = server.call("use_everything").result
        assert not reply.get("isError"), (root / "log").read_text()
        tasks = {"extensions": {META + "tasks": {}}}
        assert server.call("later", capabilities=tasks).result["taskId"]
        eventually(lambda: '"message":"used"' in (root / "log").read_text())
    [file] = aws.client("s3").list_objects_v2(Bucket="trim-files")["Contents"]
    shared = aws.client("s3").get_object(Bucket="trim-files", Key=file["Key"])["Body"].read()
    assert shared == b"open sesame " * 4
    assert len(aws.client("sqs").receive_message(QueueUrl=queue)["Messages"]) == 1


@pytest.mark.parametrize("tool", ["direct", "computed"])
def test_a_tool_has_all_of_boto3_and_powertools_after_a_trimmed_build(root, tool):
    assert not (build(root) / "botocore/data/ec2").exists()
    with function(build(root, PROJECTS / f"{tool}.py")) as server:
        assert server.call("reach", {"sdk": "boto3"}).text == "ec2 SSMProvider"


def test_a_dependency_that_does_not_declare_boto3_has_all_of_it(root):
    path = root / "shelf-1-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.write(PROJECTS / "shelf.py", "shelf.py")
        about = "Metadata-Version: 2.1\nName: shelf\nVersion: 1\n"
        wheel.writestr("shelf-1.dist-info/METADATA", about)
        wheel.writestr("shelf-1.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
        wheel.writestr("shelf-1.dist-info/RECORD", "")
    settings = (root / "pyproject.toml").read_text()
    listed = f'dependencies = ["shelf @ {path.as_uri()}", '
    (root / "pyproject.toml").write_text(settings.replace("dependencies = [", listed, 1))
    with function(build(root, PROJECTS / "indirect.py")) as server:
        assert server.call("reach").text == "sns"
