"""`coldcall upgrade`: moves a project to this release, and keeps what is its owner's.

The old wheel goes last and every file is replaced whole, so an upgrade that stops can be run again.
"""

import shutil
import subprocess
import tempfile
from argparse import Namespace
from pathlib import Path

from coldcall.tooling.cli import migrations, scaffolding
from coldcall.tooling.cli.main import FAILED, CommandError

_MERGED = ("template.yaml", "Makefile", "infra/")


def upgrade(options: Namespace) -> int:
    """Merge what changed in the templates, from the old wheel's to this one's, into the owner's."""
    new_wheel = Path(scaffolding.wheel_path())
    wheels = set(Path(scaffolding.VENDOR).glob("coldcall-*.whl"))
    if len(old := wheels - {new_wheel} or wheels) != 1:
        raise CommandError("vendor/ must hold one coldcall wheel. Run this in a project from init.")
    [old_wheel] = old
    before, after = scaffolding.in_wheel(old_wheel), scaffolding.current()
    merged = {
        Path(path): _merge(Path(path), before.get(path, b""), data)
        for path, data in after.items()
        if path.startswith(_MERGED) and data != before.get(path)
    }
    migrated = migrations.changes(Path(), before)

    for path, (data, clean) in merged.items():
        _replace(target := path if clean else path.with_name(path.name + ".merge"), data)
        print(
            f"Merged {path}" if clean else f"Left {path} alone. Settle the conflicts in {target}."
        )
    for name, data in migrated.items():
        _replace(Path(name), data)
        print(f"Updated {name}")
    _replace(new_wheel, scaffolding.wheel())
    if old_wheel != new_wheel:
        old_wheel.unlink()
    print(f"Wrote {new_wheel}. Follow coldcall's CHANGELOG.md, and then run `make test`.")
    return 0 if all(clean for _, clean in merged.values()) else FAILED


def _merge(path: Path, base: bytes, new: bytes) -> tuple[bytes, bool]:
    """The result has the line endings of the owner's file."""
    if not path.exists():
        return new, True
    ending = b"\r\n" if b"\r\n" in (yours := path.read_bytes()) else b"\n"
    with tempfile.TemporaryDirectory() as scratch:
        own, base = migrations.for_the_login(yours, base, new)
        sides = {"yours": own, "before": base, "coldcall": new}
        for name, data in sides.items():
            Path(scratch, name).write_bytes(data.replace(b"\r\n", b"\n"))
        done = subprocess.run(["git", "merge-file", "-p", *sides], capture_output=True, cwd=scratch)
    if not done.stdout:
        raise CommandError(f"git cannot merge {path}: {done.stderr.decode(errors='replace')}")
    merged = migrations.keeping_records(yours, done.stdout)
    return merged.replace(b"\n", ending), done.returncode == 0


def _replace(path: Path, data: bytes) -> None:
    path = path.resolve()  # A link stays one.
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    try:
        draft.write_bytes(data)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
