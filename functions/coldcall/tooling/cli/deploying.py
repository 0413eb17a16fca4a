"""`coldcall deploy`: builds and deploys, and asks who a new stack's first user is."""

import os
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

from coldcall.core.codec import Json
from coldcall.tooling.build import stack
from coldcall.tooling.cli import deployed, stacks, users
from coldcall.tooling.cli.main import CommandError

_QUESTION = "Your e-mail address, which gets the first account (Enter for none): "


def deploy(options: Namespace) -> int:
    environ = dict(os.environ)  # Looking for the stack changes this process's own.
    flags = _first_user_flags(Path.cwd())
    for command in ["sam", "build"], ["sam", "deploy", *flags]:
        try:
            if status := subprocess.call(command, env=environ):
                return status
        except FileNotFoundError:
            raise CommandError("sam was not found. Install the AWS SAM CLI.") from None
    return 0


def _first_user_flags(root: Path) -> list[str]:
    """None for a stack that exists, since it keeps each parameter that a deploy does not give."""
    config = stack.deploy_settings(root).get("default", {})
    if "stack_name" not in config:
        raise CommandError(f"{stack.SAMCONFIG} has no stack_name under [default].")
    given = stack.deployments(root)["default"]
    if given.get("Auth") != "cognito" or given.get("FirstUserEmail"):
        return []
    deployed.use_account(config)
    with deployed.asking(f"look for the stack {config['stack_name']}"):
        if stacks.exists(config["stack_name"]):
            return []
    if (overrides := _overrides(config)) is None or not (address := _ask()):
        print("The pool starts empty. Add to it with: .venv/bin/coldcall users add ADDRESS")
        return []
    # The flag takes the place of all of the file's overrides, so they are given again.
    return ["--parameter-overrides", *overrides, f'FirstUserEmail="{address}"']


def _overrides(config: Json) -> list[str] | None:
    """None if they are written as a table, which a command line cannot repeat."""
    given = config.get("parameter_overrides") or []
    items = given if isinstance(given, list) else [given]
    return items if all(isinstance(item, str) for item in items) else None


def _ask() -> str:
    print(_QUESTION, end="", flush=True)
    typed = sys.stdin.readline().strip()
    return typed and users.checked_address(typed)
