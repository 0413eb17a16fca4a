"""The variables that `sam local` gives the function. They stay outside the artifact."""

import json
from pathlib import Path

from coldcall.compiler.problems import Problem
from coldcall.core.secrets import SAM_LOCAL_SECRETS, variable_for
from coldcall.tooling.local import envfile
from coldcall.tooling.local.sqlite import FOLDER, make_folder

_SOURCE = "infra/sam-local.json"
_WRITTEN = f"{FOLDER}/sam-local.json"
"""samconfig.toml names it."""


def write_variables(root: Path) -> list[Problem]:
    """A deployment does not need them, so what goes wrong is only a warning."""
    if not (root / _SOURCE).exists():
        return []
    secrets = {n: v for n, v in envfile.read(root).items() if n.startswith(variable_for(""))}
    written = root / _WRITTEN
    try:
        written.unlink(missing_ok=True)
        variables = json.loads((root / _SOURCE).read_bytes())
        variables.setdefault("Parameters", {})[SAM_LOCAL_SECRETS] = json.dumps(secrets)
        make_folder(written.parent)
        written.touch(0o600)
        written.write_text(json.dumps(variables, indent=2))
    except (OSError, ValueError, AttributeError, TypeError) as error:
        message = (
            f"sam local will not start, since {_WRITTEN} cannot be made from this file: {error}. "
            "It must be a JSON object of variables by function."
        )
        return [Problem(_SOURCE, 0, message, fatal=False)]
    return []
