"""A team's own packages: what the tests import is what the manifest and the artifact have."""

import base64
import io
import json
import os
import re
import sys
import tarfile
import tomllib
import zipfile

import pytest
import uv

import toolchain
from coldcall.compiler.problems import BuildError
from coldcall.tooling.build import lock
from servers import Loopback
from support import REPOSITORY, Remote, coldcall, copy_project, eventually, running
from toolchain import run

UV = uv.find_uv_bin()
PASSWORD = {"UV_INDEX_TEAM_USERNAME": "ann", "UV_INDEX_TEAM_PASSWORD": "open-sesame"}
ENV = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"} | PASSWORD
# PyPI has a package of each of these names.
KINDS = {"path": "cowsay", "wheel": "humanize", "git": "inflection", "index": "termcolor"}
BACKENDS = {
    "uv_build": "uv_build",
    "setuptools.build_meta": "setuptools",
    "hatchling.build": "hatchling",
    "poetry.core.masonry.api": "poetry-core",
}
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


def package(folder, word, backend="uv_build", settings=""):
    (folder / "src" / folder.name).mkdir(parents=True, exist_ok=True)
    (folder / "src" / folder.name / "__init__.py").write_text(f"WORD = {word!r}\n")
    if not (folder / "pyproject.toml").exists():
        (folder / "pyproject.toml").write_text(
            f'[project]\nname = "{folder.name}"\nversion = "1"\n'
            f'[build-system]\nrequires = ["{BACKENDS[backend]}"]\nbuild-backend = "{backend}"\n'
            + settings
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
    (member / "src/cowsay/__init__.py").write_text(
        "WORD = ''\ndef later():\n    from . import models\n    open(f'{__path__[0]}/schema.sql')"
    )
    said = build(root, check=False).stderr
    assert "cowsay/schema.sql: error" in said and "cowsay/models.py: error" in said
    (member / "src/cowsay/__init__.py").write_text("from .models import WORD")
    assert "cowsay/models.py: error: its package's wheel lacks" in build(root, check=False).stderr


def test_a_module_that_a_namespace_packages_wheel_lacks_stops_the_build(tmp_path):
    root, settings = new_project(tmp_path / "shop"), "[tool.uv.build-backend]\nnamespace = true\n"
    source = package(tmp_path / "acme", "", settings=settings + 'wheel-exclude = ["models.py"]')
    (source / "src/acme/__init__.py").rename(source / "src/acme/desk.py")
    (source / "src/acme/models.py").touch()
    do(root, UV, "add", "--editable", source)
    (root / "tools/desk.py").write_text("from acme import models")
    assert "acme/models.py: error: its package's wheel lacks" in build(root, check=False).stderr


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


@pytest.fixture(scope="module")
def backends(tmp_path_factory, index):
    """A package from each build backend, built, and then edited in ways that are easy to miss."""
    top = tmp_path_factory.mktemp("back ends")
    root, included = new_project(top / "shop"), "[tool.hatch.build.targets.wheel.force-include]\n"
    included += '"../outside.py" = "cowsay/outside.py"\n"../hook.pth" = "hook.pth"\n'
    package(top / "cowsay", "", "hatchling.build", included)
    package(top / "copied", "first", "setuptools.build_meta")
    package(top / "edited", "first", "setuptools.build_meta")
    package(top / "poem", "first", "poetry.core.masonry.api")
    files = {
        "cowsay/src/cowsay/__init__.py": "from .outside import WORD",
        "cowsay/src/cowsay/.env.production": "KEY=open-sesame",
        "cowsay/src/cowsay/aside/hooked.py": "WORD = 'hooked'",
        "outside.py": "WORD = 'first'",
        "hook.pth": "cowsay/aside",
        "poem/src/poem/.env.local": "KEY=open-sesame",
        **{f"{name}/src/{name}/gone.py": "" for name in ("copied", "edited")},
        "shop/tools/words.py": TOOL,
    }
    for name, text in files.items():
        (top / name).parent.mkdir(exist_ok=True)
        (top / name).write_text(text)
    login = index.replace("//", "//{}:{}@".format(*PASSWORD.values()))
    direct = f'"engine @ {login.removesuffix("simple")}{wheel("engine")[0]}"'
    settings = (
        (root / "pyproject.toml").read_text().replace('"coldcall"]', f'"coldcall", {direct}]')
    )
    (root / "pyproject.toml").write_text(settings)
    do(root, UV, "add", "../cowsay", "../copied", "../poem", "docopt")
    do(root, UV, "add", "--editable", "../edited")
    build(root)

    (top / "outside.py").write_text("WORD = 'second'")
    for name in "copied", "edited", "poem":
        source = package(top / name, "second") / "src" / name
        os.utime(source / "__init__.py", (1e9, 1e9))  # As a file that is put back from a copy is.
        (source / "gone.py").unlink(missing_ok=True)
    build(root)
    return root


def test_no_backend_deploys_or_tests_what_an_earlier_build_left(backends):
    names = "cowsay", "copied", "edited", "poem"
    assert deployed_words(backends, *names) == ["second"] * 4
    assert not list(backends.glob("out/*/gone.py"))
    assert "Says second." in (backends / "out/manifest.json").read_text()
    words = "; ".join(f"import {name}; print({name}.WORD)" for name in names)
    assert do(backends, ".venv/bin/python", "-c", words).stdout.split() == ["second"] * 4
    assert not list(backends.parent.glob("*/build/coldcall*"))


def test_a_pth_file_works_in_the_function_and_in_a_mounted_command(backends):
    assert deployed_words(backends, "hooked") == ["hooked"]
    python, env = toolchain.python_bin("runtime") / "python", {"PYTHONPATH": str(backends / "out")}
    run(python, "-Bc", "import hooked", env=env)


def test_the_artifact_has_no_password_and_no_path_of_this_machine(backends):
    assert (backends / "out/engine").is_dir()
    found = ["grep", "-rlF", "-e", "open-sesame", "-e", backends.parent.parent, "out"]
    assert do(backends, *found, check=False).stdout == ""


def test_an_edit_behind_a_link_reaches_pytest(backends):
    (linked := backends.parent / "linked").mkdir()
    (linked / "__init__.py").write_text("WORD = 'before'")
    (linked / "loop").symlink_to(linked)
    (backends.parent / "cowsay/src/cowsay/linked").symlink_to(linked)
    (backends / "tests/test_words.py").write_text(
        "from cowsay import linked\nprint('words:', linked.WORD)"
    )
    assert words_in_tests(backends, ".venv/bin/pytest", "-s") == ["before"]
    (linked / "__init__.py").write_text("WORD = 'after'")
    assert words_in_tests(backends, ".venv/bin/pytest", "-s") == ["after"]


def locked(folder):
    packages = tomllib.loads((folder / "uv.lock").read_text())["package"]
    return {package["name"]: package["version"] for package in packages}


def test_a_project_joins_a_locked_workspace_and_never_moves_a_siblings_pin(tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.uv.workspace]\nmembers = ["*"]\n')
    do(package(tmp_path / "sibling", ""), UV, "add", "--frozen", "humanize")
    do(tmp_path, UV, "lock", "--upgrade-package", "humanize==4.9.0")
    root = new_project(tmp_path / "shop")
    lock.update(root)
    do(root, UV, "add", "--frozen", "docopt")
    lock.update(root)
    assert (locked(tmp_path)["humanize"], "docopt" in locked(tmp_path)) == ("4.9.0", True)


def test_old_pins_win_over_a_lock_that_uv_run_left_before_the_upgrade(tmp_path):
    root = new_project(tmp_path / "shop")
    settings = (root / "pyproject.toml").read_text()
    (root / "pyproject.toml").write_text(settings.replace('["coldcall"]', '["humanize"]'))
    do(root, UV, "lock")
    (root / "pyproject.toml").write_text(settings.replace('"coldcall"]', '"coldcall", "humanize"]'))
    (root / "requirements.txt").write_text("humanize==4.9.0\niniconfig==2.0.0\n")
    lock.update(root)
    assert (locked(root)["humanize"], locked(root)["iniconfig"]) == ("4.9.0", "2.0.0")


@pytest.mark.parametrize("source", ["", '{ path = "../humanize" }', '{ index = "team" }'])
def test_a_namesake_does_not_come_in_as_a_dependency_of_a_dependency(tmp_path, index, source):
    root, (name, data) = (
        new_project(tmp_path / "shop"),
        wheel("desk", "1", "", "Requires-Dist: humanize"),
    )
    (root / "vendor" / name).write_bytes(data)
    do(root, UV, "add", "--frozen", f"vendor/{name}")
    settings = (root / "pyproject.toml").read_text()
    settings += f'[[tool.uv.index]]\nname = "team"\nurl = "{index}"\nexplicit = true\n'
    if source:
        package(tmp_path / "humanize", "")
        settings = settings.replace("sources]", f"sources]\nhumanize = {source}")
    else:
        vendor(root, "")
    (root / "pyproject.toml").write_text(settings)
    for _ in "the lock is made", "the lock is there":
        with pytest.raises(BuildError, match=r"humanize would come from .*`uv add"):
            lock.update(root)
    if not source:
        do(root, UV, "add", "--frozen", vendor(root, ""))
        lock.update(root)
        assert locked(root)["humanize"] == "1"


def test_coldcall_with_no_source_is_not_asked_of_a_registry(tmp_path):
    root = new_project(tmp_path / "shop")
    settings = re.sub("(?m)^coldcall = .*", "", (root / "pyproject.toml").read_text())
    with Loopback(lambda request: (404, b"")) as registry:
        settings += f'[[tool.uv.index]]\nurl = "{registry.url}"\ndefault = true\n'
        (root / "pyproject.toml").write_text(settings)
        with pytest.raises(BuildError, match="coldcall is on no registry"):
            lock.update(root)
    assert not registry.requests


def test_a_borrowed_environments_own_package_is_not_swapped_for_a_namesake(tmp_path):
    root = copy_project(None, tmp_path / "shop")
    settings = (root / "pyproject.toml").read_text()
    (root / "pyproject.toml").write_text(
        settings.replace("[project]", '[project]\ndependencies = ["cowsay"]')
    )
    name, data = wheel("cowsay", "6.1")
    (tmp_path / name).write_bytes(data)
    do(tmp_path, UV, "pip", "install", "--python", sys.executable, "--target", "site", name)
    flags = "--out", "out", "--python", "3.13", "--architecture", "x86_64"
    done = coldcall(root, "build", *flags, env=ENV | {"PYTHONPATH": str(tmp_path / "site")})
    assert (done.returncode, "cowsay was installed here from" in done.stderr) == (1, True)
