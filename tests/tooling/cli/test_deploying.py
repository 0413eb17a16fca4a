"""`make deploy` in a project from `init`, with a `sam` that only records how it was run."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from servers import Loopback
from support import coldcall

ERROR = "<ErrorResponse><Error><Code>{}</Code><Message>{}</Message></Error></ErrorResponse>"
STACK = """<Response><DescribeStacksResult><Stacks><member><StackStatus>{}</StackStatus>
</member></Stacks></DescribeStacksResult></Response>"""
ABSENT = 400, ERROR.format("ValidationError", "Stack with id shop does not exist")
PLAIN = [["build"], ["deploy"]]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    coldcall(folder, "init", "shop", check=True)
    return folder / "shop"


@pytest.fixture
def deploy(made, tmp_path):
    root, sam = shutil.copytree(made, tmp_path / "shop"), tmp_path / "sam"
    sam.write_text(f"#!{sys.executable}\n{Path(__file__).with_name('sam.py').read_text()}")
    sam.chmod(0o755)

    def deploy(typed="", stack=ABSENT, setting="", **env):
        config, heading = root / "samconfig.toml", "[default.deploy.parameters]\n"
        text = config.read_text()
        if "parameter_overrides" in setting:
            text = text.replace('parameter_overrides = "Auth=cognito"\n', "")
        config.write_text(text.replace(heading, f"{heading}{setting}\n"))
        with Loopback(lambda request: (stack[0], stack[1].encode())) as aws:
            env |= {"AWS_ENDPOINT_URL": aws.url, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
            make = ["make", "deploy", f"BIN={Path(sys.executable).parent}", "-o", "install"]
            options = {"cwd": root, "env": os.environ | env, "capture_output": True, "text": True}
            done = subprocess.run(make, input=typed, **options)
        assert "Traceback" not in done.stderr
        lines = done.stdout.splitlines()
        done.ran = [json.loads(line[5:]) for line in lines if line.startswith("sam: ")]
        done.asked, done.requests = "e-mail address" in done.stdout, aws.requests
        return done

    return deploy


def test_the_first_deploy_passes_the_address_as_text_and_keeps_the_files_overrides(deploy):
    setting = 'parameter_overrides = "Path=/.mcp Tasks=false"'
    done = deploy(" O'Neil+$(id)`id`@example.com\r\n", setting=setting)
    overrides = ["Path=/.mcp Tasks=false", '''FirstUserEmail="o'neil+$(id)`id`@example.com"''']
    assert done.ran == [["build"], ["deploy", "--parameter-overrides", *overrides]]


def test_a_later_deploy_asks_nothing_and_overrides_nothing(deploy):
    done = deploy(stack=(200, STACK.format("UPDATE_COMPLETE")))
    assert (done.returncode, done.asked, done.ran) == (0, False, PLAIN)


def test_a_stack_that_was_only_reviewed_is_new_and_the_address_is_optional(deploy):
    done = deploy("\n", stack=(200, STACK.format("REVIEW_IN_PROGRESS")))
    assert (done.asked, done.ran, "users add" in done.stdout) == (True, PLAIN, True)


@pytest.mark.parametrize("given", ["Auth=key", "FirstUserEmail=sam@example.com"])
def test_nothing_is_asked_if_the_file_settles_it(deploy, given):
    done = deploy(setting=f'parameter_overrides = "{given}"')
    assert (done.asked, done.ran) == (False, PLAIN)


@pytest.mark.parametrize("typed", ['a@b.c" Auth="none', "ParameterKey=Auth,ParameterValue=a@b"])
def test_what_sam_would_read_as_another_parameter_is_refused(deploy, typed):
    done = deploy(typed)
    assert (done.ran, "is not an e-mail address" in done.stderr) == ([], True)


def test_a_stack_that_cannot_be_read_is_not_taken_for_a_new_one(deploy):
    done = deploy(stack=(403, ERROR.format("AccessDenied", "No")))
    assert (done.asked, done.ran, "AccessDenied" in done.stderr) == (False, [], True)


def test_the_files_profile_comes_before_keys_in_the_environment_as_it_does_for_sam(
    deploy, tmp_path
):
    keys = tmp_path / "credentials"
    keys.write_text("[shop]\naws_access_key_id = shops\naws_secret_access_key = made-up\n")
    done = deploy(setting='profile = "shop"', AWS_SHARED_CREDENTIALS_FILE=str(keys))
    assert "Credential=shops/" in done.requests[0].headers["Authorization"]
