"""Builds, in the folder that it is given, the project that tests/containers runs."""

import os
import shutil
import sys
from pathlib import Path

import toolchain
from sam_local_contract import ENV_FILE, KINDS

root = toolchain.copy_repository(Path(sys.argv[1]))
shutil.copy(KINDS, root / "tools")
(root / ".env").write_text(ENV_FILE)
quiet = {"SAM_CLI_TELEMETRY": "0", "AWS_EC2_METADATA_DISABLED": "true"}
toolchain.sam(root, "build", env=os.environ | quiet)
