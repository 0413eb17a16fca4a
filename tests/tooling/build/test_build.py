"""Finding tools, and what the build says when it cannot."""

import json

import pytest

from support import Endpoint, coldcall, problems


def test_subfolders_shared_code_and_data_files_all_work(project):
    root = project("layout")
    module = root / "tools/windows.py"
    module.write_text(module.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    server = Endpoint(root)
    assert list(server.tools()) == ["deep", "first", "windows"]
    assert server.call("deep").text == "shareddata"
    assert server.call("windows").text == "é"
    assert problems(server.root)[0].startswith("tools/_private.py:4: warning")


def test_one_run_reports_everything_with_file_line_and_remedy(project):
    done = coldcall(project("mistakes", "page_sise = 3"), "manifest")
    expected = [
        ("pyproject.toml:5", "Did you mean page_size?"),
        ("tools/a.py:2", "SyntaxError"),
        ("tools/b.py:3", "dependencies in pyproject.toml"),
        ("tools/d.py:4", "also declared at tools/c.py:4"),
        ("tools/e.py:4", "Write a docstring"),
        ("tools/e.py:4", "'a' has no annotation"),
        ("tools/e.py:4", "'b' has a type with no schema"),
        ("tools/f.py:3", "[tool.coldcall.env]"),
    ]
    assert (done.returncode, done.stdout) == (1, "")
    for line, (place, remedy) in zip(done.stderr.splitlines(), expected, strict=True):
        assert line.startswith(f"{place}: error: ")
        assert remedy in line


@pytest.mark.parametrize(
    "setting", ['page_size = "5"', "page_size = 0", 'origins = "https://a.b"', 'origins = ["*"]']
)
def test_a_setting_of_the_wrong_kind_is_refused(project, setting):
    assert problems(project(settings=setting))[0].startswith("pyproject.toml:5: error")


def test_settings_give_values_for_the_build_and_stay_out_of_the_manifest(project):
    root = project("reads_environment", 'env = {TABLE = "only-here"}')
    done = coldcall(root, "manifest")
    assert json.loads(done.stdout)["settings"] == {"name": "demo", "version": "1.2"}
    assert done.stderr == "only-here\n"


def test_a_folder_with_other_things_in_it_is_never_replaced(project):
    root = project("one_tool")
    flags = "--python", "3.13", "--architecture", "arm64"
    assert "Name an empty folder" in coldcall(root, "build", "--out", "tools", *flags).stderr
    assert (root / "tools/main.py").exists()
