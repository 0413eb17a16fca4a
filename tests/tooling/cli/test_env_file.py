"""`.env` reaches every local run, and nothing that is deployed or committed."""

import json
import os
import subprocess

import pytest

from coldcall.testing import Client
from coldcall.tooling.cli.main import main
from support import REPOSITORY, dev_server, outcome_of, request

SAVED = b"\xef\xbb\xbfexport LOOP_WORD=\"a b\" # why\r\n\r\nCOLDCALL_SECRET_API_KEY='k#1'\r\n"


def test_the_commands_read_it_and_the_real_environment_wins(project):
    root = project("loop", 'env = {LOOP_WORD = "stand-in"}', {".env": SAVED})
    assert outcome_of(root, "call", "word")[1] == "a b a b\n"
    assert "Says a b." in outcome_of(root, "list")[1]
    line = json.dumps(request("tools/call", {"name": "key"})[0]) + "\n"
    assert '"k#1"' in outcome_of(root, "stdio", input=line)[1]
    real = os.environ | {"LOOP_WORD": "real"}
    assert outcome_of(root, "call", "word", env=real)[1] == "real real\n"


def test_check_imports_with_it(project):
    root = project("needs_variable", files={".env": SAVED})
    assert outcome_of(root, "check")[0] == 0
    assert "KeyError" in outcome_of(root, "manifest")[2]


def test_the_test_client_reads_it_and_leaves_nothing_behind(project):
    root = project("loop", files={".env": SAVED})
    client = Client(root)
    assert (client.call("word").text, client.call("key").text) == ("a b a b", "k#1")
    assert Client(root, secrets={"api-key": "given"}).call("key").text == "given"
    assert "LOOP_WORD" not in os.environ


def test_dev_follows_its_changes(project, tmp_path):
    root = project("loop")
    with dev_server(root, tmp_path / "log") as server:
        (root / ".env").write_bytes(SAVED)
        assert server.call("word").text == "a b a b"
        (root / ".env").write_text("COLDCALL_AUTH=key\nCOLDCALL_KEY=" + "k" * 40)
        assert server.call("word").status == 401
        (root / ".env").unlink()
        assert server.call("word").text == "unset None"


@pytest.mark.parametrize(
    ("saved", "said"),
    [("A=1".encode("utf-16"), "Save it as UTF-8"), (b'A=1\nB="hush\n', "line 2")],
)
def test_what_cannot_be_read_is_named_and_not_shown(project, saved, said):
    status, _, error = outcome_of(project("loop", files={".env": saved}), "check")
    assert status == 0
    assert said in error
    assert "hush" not in error


@pytest.mark.parametrize("command", [["check"], ["call", "word"]])
@pytest.mark.parametrize("file", [".env", "pyproject.toml"])
def test_a_value_that_the_locale_cannot_hold_is_named(project, command, file):
    root = project("loop", "[tool.coldcall.env]\n")
    with (root / file).open("a", encoding="utf-8") as saved:
        saved.write('OWNER="Zoë"\n')
    plain = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    _, output, error = outcome_of(root, *command, env=plain)
    assert "OWNER has a character that this locale lacks" in output + error
    assert outcome_of(root, *command, env=plain | {"PYTHONUTF8": "1"})[0] == 0


def test_a_variable_in_a_value_is_the_real_environments(project):
    os.environ["PLACE"] = "real"
    root = project("loop", files={".env": "PLACE=file\nLOOP_WORD=${PLACE}"})
    assert Client(root).call("word").text == "real real"


def test_none_of_it_is_deployed(project, tmp_path, monkeypatch):
    folders = "", "tools/", "tools/data/"
    names = [folder + name for folder in folders for name in (".env", ".env.production")]
    value = os.urandom(8).hex()
    files = dict.fromkeys(names, f"LOOP_WORD={value}")
    files |= {name: REPOSITORY / name for name in ("template.yaml", "samconfig.toml")}
    monkeypatch.chdir(project("loop", files=files))
    monkeypatch.setattr("coldcall.tooling.build.dependencies.install", lambda *_: [])
    assert main(["build", "--out", str(tmp_path)]) == 0
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert "Says unset." in (tmp_path / "manifest.json").read_text()
    assert [p for p in files if p.name.startswith(".env") or value.encode() in p.read_bytes()] == []


def test_init_ignores_it_and_writes_a_readme_whose_call_works(tmp_path):
    outcome_of(tmp_path, "init", "shop")
    root, names = tmp_path / "shop", [".env", ".env.local", "tools/.env"]
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    ignored = subprocess.check_output(["git", "check-ignore", *names], cwd=root, text=True)
    assert ignored.split() == names
    title, *lines = (root / "README.md").read_text().splitlines()
    [example] = [line for line in lines if "coldcall call" in line]
    assert (title, outcome_of(root, *example.split()[1:])[0]) == ("# shop", 0)


def test_init_keeps_a_readme_that_is_there(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    assert outcome_of(tmp_path, "init", ".")[0] == 0
    assert (tmp_path / "README.md").read_text() == "mine"
