"""Real builds: what fits, what is left out, and that the cache never shows in the result."""

import base64
import json
import os
import shutil
import subprocess
import sys
import urllib.request
import zipfile

import pytest

import toolchain
from support import REPOSITORY, coldcall, copy_project, eventually, request

PROJECTS = REPOSITORY / "tests/e2e/projects"
HANDLER = "coldcall/handler.py"


def configure(root, dependencies=(), exclude=()):
    (root / "pyproject.toml").write_text(
        f'[project]\nname = "demo"\nversion = "1"\ndependencies = {json.dumps(dependencies)}\n'
        f"[tool.coldcall]\nexclude = {json.dumps(exclude)}\n"
    )


def state(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_pandas_and_matplotlib_fit_and_draw_without_writing_beside_themselves(tmp_path):
    coldcall(tmp_path, "init", root := tmp_path / "charts", check=True)
    settings = (root / "pyproject.toml").read_text()
    (root / "pyproject.toml").write_text(
        settings.replace('["coldcall"', '["coldcall", "pandas", "matplotlib"')
    )
    shutil.copy(PROJECTS / "charts.py", root / "tools")
    for name in ".env", "tools/.env":
        (root / name).write_text("SECRET=1")
    for out in (artifact := tmp_path / "function"), (worker := tmp_path / "worker"):
        coldcall(root, "build", "--out", out, check=True)

    assert sum(p.stat().st_size for p in artifact.rglob("*") if p.is_file()) < 250 * 2**20
    assert (artifact / "pandas/__init__.py").samefile(worker / "pandas/__init__.py")
    assert not [*artifact.rglob(".env"), *artifact.glob("pandas/tests")]
    assert {path.name for path in artifact.glob("pandas/_libs/**/*.pyi")} <= {"__init__.pyi"}
    assert (artifact / "numpy/__init__.pyi").exists()

    # Permissions do not bind root, so home is a path that cannot exist, and writes are looked for.
    before = state(artifact)
    env = {"COLDCALL_AUTH": "none", "HOME": "/dev/null/home", "MPLCONFIGDIR": f"{tmp_path}/mpl"}
    with toolchain.lambda_emulator(artifact, tmp_path / "log", env) as url:
        message, headers = request("tools/call", {"name": "chart", "arguments": {"values": [1, 3]}})
        event = json.loads((REPOSITORY / "events/call.json").read_text())
        event |= {"headers": headers, "body": json.dumps(message)}
        answer = json.load(urllib.request.urlopen(url, json.dumps(event).encode()))
    result = json.loads(answer["body"])["result"]
    assert not result.get("isError"), (tmp_path / "log").read_text()
    assert base64.b64decode(result["content"][0]["data"]).startswith(b"\x89PNG")
    assert state(artifact) == before


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """One project for the rest, so that each test meets the cache that the others left."""
    files = {"template.yaml": REPOSITORY / "template.yaml"}
    return copy_project(PROJECTS / "double", tmp_path_factory.mktemp("shared"), files=files)


@pytest.fixture
def root(shared):
    configure(shared)
    shutil.copy(REPOSITORY / "template.yaml", shared)
    return shared


def build(root, **options):
    coldcall(root, "build", "--out", root / "out", check=True, **options)
    return root / "out"


def start(root, out):
    return subprocess.Popen([sys.executable, "-m", "coldcall", "build", "--out", out], cwd=root)


def test_two_builds_at_once_after_a_killed_one_share_whole_packages(root):
    shutil.rmtree(root / ".aws-sam", ignore_errors=True)
    with start(root, "killed") as killed:
        eventually(lambda: list(root.glob(".aws-sam/coldcall/*/boto3")), 60)
        killed.kill()
    assert [each.wait() for each in [start(root, "one"), start(root, "two")]] == [0, 0]
    assert (root / "one/boto3/session.py").samefile(root / "two/boto3/session.py")
    assert len(list(root.glob("one/**/*.py"))) == len(list(root.glob("two/**/*.pyc")))
    assert not (root / "killed").exists()


def test_tools_are_read_afresh_and_packages_are_not(root):
    shutil.copy(PROJECTS / "adding.py", root / "tools")
    installed = (build(root) / "boto3/session.py").stat().st_mtime_ns
    assert list(root.glob("out/tools/__pycache__/adding.cpython-313.pyc"))
    (root / "tools/adding.py").unlink()
    assert (build(root) / "boto3/session.py").stat().st_mtime_ns == installed
    assert not list(root.glob("out/tools/**/adding*"))


def test_an_edit_to_an_artifact_does_not_reach_the_next(root):
    (build(root) / HANDLER).write_text("edited")
    assert (build(root) / HANDLER).read_text() == (REPOSITORY / "functions" / HANDLER).read_text()


def test_a_change_to_coldcall_is_deployed(root, tmp_path):
    shutil.copytree(REPOSITORY / "functions/coldcall", tmp_path / "coldcall")
    build(root)
    with (tmp_path / HANDLER).open("a") as file:
        file.write("# changed\n")
    out = build(root, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert (out / HANDLER).read_text().endswith("# changed\n")


def test_exclusions_hold_for_one_build(root):
    configure(root, ["boto3"], ["botocore/data/ec2/", "**/boto3/ec2/createtags.py"])
    build(root)
    assert not [*root.glob("out/botocore/data/ec2"), *root.glob("out/boto3/**/createtags*")]
    configure(root, ["boto3"])
    assert (build(root) / "botocore/data/ec2").is_dir()


@pytest.mark.parametrize(
    ("pattern", "said"),
    [
        ("tools/m*", "removes tools/main.py, which is imported when the tools load"),
        ("jwt", "which coldcall imports"),
        ("nothing/*", "matches nothing"),
        ("*.json", "removes manifest.json, which coldcall needs"),
        ("../tools", "as a path inside the artifact"),
        ("/tools", "as a path inside the artifact"),
        ("**.csv", "as a path inside the artifact"),
    ],
)
def test_an_exclusion_that_would_break_the_function_stops_the_build(root, pattern, said):
    configure(root, exclude=[pattern])
    done = coldcall(root, "build", "--out", "refused")
    assert (done.returncode, said in done.stderr) == (1, True), done.stderr
    assert not (root / "refused").exists()


def test_a_build_that_is_too_large_lists_the_largest_and_fits_without_them(root):
    with (root / "tools/model.bin").open("wb") as file:
        file.truncate(220 * 2**20)
    lines = coldcall(root, "build", "--out", "out").stderr.splitlines()
    configure(root, exclude=["tools/*.bin"])
    build(root)
    (root / "tools/model.bin").unlink()
    assert "Lambda allows 250" in lines[0]
    assert [line.split()[-1] for line in lines[1:3]] == ["tools", "jsonschema_rs"]


def test_a_changed_local_wheel_is_deployed(root):
    path = root / "shelf-1-py3-none-any.whl"
    configure(root, [f"shelf @ {path.as_uri()}"])
    for text in "one", "two":
        with zipfile.ZipFile(path, "w") as wheel:
            for name in "shelf/data.txt", "shelf/.env", "tools/main.py":
                wheel.writestr(name, text)
            wheel.writestr(
                "shelf-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: shelf\nVersion: 1\n"
            )
            wheel.writestr("shelf-1.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
            wheel.writestr("shelf-1.dist-info/RECORD", "")
        assert (build(root) / "shelf/data.txt").read_text() == text
        assert not (root / "out/shelf/.env").exists()
        assert (root / "out/tools/main.py").read_text() != text


def test_a_changed_pin_and_then_architecture_are_followed(root):
    for version in "4.9.0", "4.10.0":
        configure(root, [f"humanize=={version}"])
        assert [path.name for path in build(root).glob("humanize-*")] == [
            f"humanize-{version}.dist-info"
        ]
    template = root / "template.yaml"
    template.write_text(template.read_text().replace("x86_64", "arm64"))
    assert {path.read_bytes()[18] for path in build(root).rglob("*.so")} == {183}  # AArch64


def test_the_worker_takes_the_endpoints_build_only_while_it_is_current(built):
    def make(function, out):
        (built / out).mkdir()
        toolchain.run("make", f"build-{function}", f"ARTIFACTS_DIR={built / out}", cwd=built)
        return (built / out / "manifest.json").stat().st_ino

    made = [built / ".aws-sam/build" / name for name in ("McpFunction", "WorkerFunction")]
    assert os.path.samefile(*(folder / "manifest.json" for folder in made))
    first = make("McpFunction", ".aws-sam/first")
    (built / "tools/keeper.py").touch()
    assert make("WorkerFunction", ".aws-sam/second") != first
