"""A team's own packages: what the tests import is what the manifest and the artifact have."""

import base64
import io
import json
import os
import re
import sys
import tarfile
import zipfile

import pytest
import uv

import toolchain
from servers import Loopback
from support import REPOSITORY, Remote, coldcall, eventually, running
from toolchain import run

UV = uv.find_uv_bin()
PASSWORD = {"UV_INDEX_TEAM_USERNAME": "ann", "UV_INDEX_TEAM_PASSWORD": "open-sesame"}
ENV = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"} | PASSWORD
# PyPI has a package of each of these names.
KINDS = {"path": "cowsay", "wheel": "humanize", "git": "inflection", "index": "termcolor"}
TOOL = """\
import importlib
from dataclasses import dataclass

import cowsay, docopt

from coldcall import tool


@dataclass
class Words:
    found: list[str]


@tool(description=f"Says {cowsay.WORD}.")
def words(names: list[str]) -> Words:
    return Words([importlib.import_module(name).WORD for name in names])
"""
TEST = """\
import cowsay, humanize


def test_it():
    print("words:", cowsay.WORD, humanize.WORD)
"""


def wheel(name, version="1", word="ours", *metadata, tag="py3-none-any"):
    info, head = f"{name}-{version}.dist-info", f"Name: {name}\nVersion: {version}\n"
    files = {
        f"{name}/__init__.py": f"WORD = {word!r}\n",
        f"{info}/METADATA": f"Metadata-Version: 2.1\n{head}" + "\n".join(metadata),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{file},,\n" for file in [*files, f"{info}/RECORD"])
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for file, text in files.items():
            archive.writestr(file, text)
    return f"{name}-{version}-{tag}.whl", packed.getvalue()


def compiled_sdist():
    files = {
        "setup.py": "from setuptools import Extension, setup\n"
        "setup(name='speedy', version='1', ext_modules=[Extension('speedy', ['speedy.c'])])",
        "speedy.c": "int speed;",
    }
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for file, text in files.items():
            (member := tarfile.TarInfo(f"speedy-1/{file}")).size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return "speedy-1.tar.gz", packed.getvalue()


@pytest.fixture(scope="module")
def index():
    """A private index, which asks for a password."""
    files = dict(
        [
            wheel("termcolor", "1", "index"),
            wheel("forked", "1"),
            wheel("forked", "2", "ours", "Requires-Python: >=3.13"),
            *(wheel("engine", version) for version in "12"),
            wheel("server", "1", "ours", "Requires-Dist: engine"),
            wheel("server", "2", "ours", "Requires-Dist: engine==1"),
            compiled_sdist(),
        ]
    )

    login = ":".join(PASSWORD.values()).encode()

    def respond(request):
        if request.headers["Authorization"] != f"Basic {base64.b64encode(login).decode()}":
            return 401, b"", {"WWW-Authenticate": "Basic"}
        name = request.path.strip("/").split("/")[-1]
        if name in files:
            return 200, files[name], {"Content-Type": "application/octet-stream"}
        marks = {wheel("forked", "2")[0]: 'data-requires-python=">=3.13"'}
        found = [file for file in files if file.startswith(f"{name}-")]
        links = [f'<a href="/{file}" {marks.get(file, "")}>{file}</a>' for file in found]
        return 200 if links else 404, "".join(links).encode(), {"Content-Type": "text/html"}

    with Loopback(respond) as server:
        yield f"{server.url}/simple"


def package(folder, word):
    (folder / "src" / folder.name).mkdir(parents=True, exist_ok=True)
    (folder / "src" / folder.name / "__init__.py").write_text(f"WORD = {word!r}\n")
    if not (folder / "pyproject.toml").exists():
        (folder / "pyproject.toml").write_text(
            f'[project]\nname = "{folder.name}"\nversion = "1"\n'
            '[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n'
        )
    return folder


def vendor(root, word):
    name, data = wheel("humanize", "1", word)
    (root / "vendor" / name).write_bytes(data)
    return f"vendor/{name}"


def do(root, *arguments, **options):
    return run(*arguments, cwd=root, env=ENV, **options)


def new_project(root):
    coldcall(root.parent, "init", root.name, check=True)
    return root


def build(root, **options):
    """With a coldcall from outside the project, which must still follow the project's lock."""
    arguments = "-m", "coldcall", "-C", root.name, "build", "--out", "out"
    return do(root.parent, sys.executable, *arguments, **options)


def deployed_words(root, *names):
    """From the artifact's handler, on a Python that has nothing else."""
    arguments = json.dumps({"names": names})
    event = do(root, ".venv/bin/coldcall", "event", "words", "--json", arguments).stdout
    env = ENV | dict.fromkeys(["LAMBDA_TASK_ROOT", "PYTHONPATH"], str(root / "out"))
    python = toolchain.python_bin("runtime") / "python"
    env["COLDCALL_AUTH"] = "none"
    done = run(python, "-P", REPOSITORY / "tests/e2e/invoke.py", input=event, env=env)
    body = json.loads(json.loads(done.stdout.splitlines()[-1])["body"])
    return body["result"]["structuredContent"]["found"]


def words_in_tests(root, *runner):
    return re.search("words: (.*)", do(root, *runner).stdout)[1].split()


@pytest.fixture(scope="module")
def shop(tmp_path_factory, index):
    top = tmp_path_factory.mktemp("with a space")
    root, repository = new_project(top / "shop"), package(top / "inflection", "git")
    who = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in ["init", "-q"], ["add", "-A"], [*who, "commit", "-qm", "All"]:
        run("git", *arguments, cwd=repository)
    sources = package(top / "cowsay", "path"), vendor(root, "wheel"), f"git+{repository.as_uri()}"
    do(root, UV, "add", *sources, "docopt", "dataclasses")
    do(root, UV, "add", "termcolor", "--index", f"team={index}")
    (root / "tools/words.py").write_text(TOOL)
    (root / "tests/test_words.py").write_text(TEST)
    return root


def test_each_kind_of_source_is_deployed_and_no_namesake(shop):
    assert words_in_tests(shop, UV, "run", "pytest", "-s") == ["path", "wheel"]
    build(shop)
    assert deployed_words(shop, *KINDS.values()) == list(KINDS)
    assert (shop / "out/docopt.py").exists()
    for name in "dataclasses.py", "pytest", "uv", "yaml", "dotenv":
        assert not (shop / "out" / name).exists()
    assert '{ path = "vendor/coldcall-' in (shop / "uv.lock").read_text()


def test_an_edit_reaches_the_next_test_and_the_next_build(shop):
    package(shop.parent / "cowsay", "edited")
    assert words_in_tests(shop, UV, "run", "pytest", "-s")[0] == "edited"
    vendor(shop, "rebuilt")
    assert words_in_tests(shop, "make", "test", "TEST_FLAGS=-s") == ["edited", "rebuilt"]

    package(shop.parent / "cowsay", "again")
    vendor(shop, "anew")
    build(shop)
    assert deployed_words(shop, "cowsay", "humanize") == ["again", "anew"]
    assert "Says again." in (shop / "out/manifest.json").read_text()


def test_dev_serves_an_edit_to_a_package(shop, tmp_path):
    log = tmp_path / "log"
    with running([shop / ".venv/bin/coldcall", "dev", "--port", "0"], log, cwd=shop, env=ENV):
        server = Remote(eventually(lambda: re.search(r"at (http\S+)\n", log.read_text()), 60)[1])
        package(shop.parent / "cowsay", "live")
        assert server.call("words", {"names": ["cowsay"]}).value == {"found": ["live"]}


def test_what_a_package_imports_and_does_not_declare_stops_the_build(shop):
    package(shop.parent / "cowsay", "ours").joinpath("src/cowsay/__init__.py").write_text(
        "import yaml\nWORD = ''"
    )
    said = build(shop, check=False).stderr
    assert "cowsay/__init__.py:1: error: yaml would not be deployed" in said
    do(shop.parent / "cowsay", UV, "add", "--frozen", "pyyaml")
    build(shop)
    assert (shop / "out/yaml").is_dir()


def test_compiled_code_with_no_wheel_is_refused_with_what_to_do(shop):
    do(shop, UV, "add", "--no-sync", "speedy")
    done = build(shop, check=False)
    do(shop, UV, "remove", "--no-sync", "speedy")
    assert (done.returncode, "speedy 1 is compiled for this machine" in done.stderr) == (1, True)
    assert "cibuildwheel" in done.stderr


def test_a_workspace_member_is_deployed_whole_and_its_sibling_is_not(tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.uv.workspace]\nmembers = ["*"]\n')
    member, root = package(tmp_path / "cowsay", "member"), new_project(tmp_path / "shop")
    package(tmp_path / "sibling", "")
    do(root, UV, "add", "cowsay", "docopt", vendor(root, "wheel"))
    (root / "tools/words.py").write_text(TOOL)
    (root / "tests/test_words.py").write_text(TEST)
    package(member, "edited")
    for runner in [UV, "run", "pytest", "-s"], ["make", "test", "TEST_FLAGS=-s"]:
        assert words_in_tests(root, *runner)[0] == "edited"
    build(root)
    assert deployed_words(root, "cowsay") == ["edited"]
    assert not (root / "out/sibling").exists()

    with (member / "pyproject.toml").open("a") as settings:
        settings.write('[tool.uv.build-backend]\nwheel-exclude = ["models.py", "*.sql"]\n')
    (member / "src/cowsay/schema.sql").touch()
    assert "cowsay/schema.sql: warning: its package's wheel lacks" in build(root).stderr
    (member / "src/cowsay/models.py").write_text("WORD = ''")
    (member / "src/cowsay/__init__.py").write_text("from .models import WORD")
    assert "cowsay/models.py: error: its package's wheel lacks" in build(root, check=False).stderr


@pytest.fixture(scope="module")
def by_hand(tmp_path_factory, index):
    """Edits a project's pyproject.toml, and forgets its lock."""
    root = new_project(tmp_path_factory.mktemp("by-hand") / "shop")
    settings = (root / "pyproject.toml").read_text() + f'[[tool.uv.index]]\nurl = "{index}"\n'
    settings += 'name = "team"\n'

    def edit(deployed, dev="", python="3.13"):
        text = settings.replace('["coldcall"]', f'["coldcall", "{deployed}"]')
        text = text.replace('["pytest"]', json.dumps(dev.split()))
        (root / "pyproject.toml").write_text(text.replace(">=3.13", f">={python}"))
        (root / ".python-version").write_text(python)
        (root / "uv.lock").unlink(missing_ok=True)
        return root

    return edit


def test_a_development_tool_does_not_take_a_deployed_package_back(by_hand):
    build(root := by_hand("server", dev="engine"))
    assert [path.name for path in root.glob("out/server-*")] == ["server-2.dist-info"]


def test_a_development_tool_that_would_is_refused(by_hand):
    done = do(by_hand("engine", dev="engine<2"), "make", "install", check=False)
    assert done.returncode
    assert "engine<2" in done.stderr and "a development tool does not fit" in done.stderr


def test_a_release_that_differs_by_python_stops_the_build_and_both_are_named(by_hand):
    root = by_hand("forked", python="3.12")
    said = build(root, check=False).stderr
    assert re.search(r"forked is 1 here, .* would get 2\. .*uv python pin 3\.13", said), said
    do(root, UV, "python", "pin", "3.13", "--no-project")
    build(root)
    assert list(root.glob("out/forked-2.dist-info"))


def test_a_folder_named_like_its_server_makes_a_project_that_can_depend_on_it(tmp_path):
    coldcall(tmp_path, "init", "docopt", "--mount", "docopt:x", "--with", "docopt", check=True)
    do(tmp_path / "docopt", UV, "lock")
    assert 'name = "docopt-server"' in (tmp_path / "docopt/uv.lock").read_text()
