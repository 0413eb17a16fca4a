"""The function's version of Python: which can be built for, and what must compile under it."""

import sys

import pytest

from coldcall.compiler.problems import BuildError
from coldcall.tooling.build import cache, interpreter, stack
from support import REPOSITORY, copy_project, outcome_of


def target_for(runtime, root):
    template = (REPOSITORY / "template.yaml").read_text()
    (root / "template.yaml").write_text(template.replace("python3.13", runtime))
    return stack.target(root)


@pytest.mark.parametrize("runtime", ["python3.9", "python3.10", "python3.11"])
def test_a_runtime_whose_c_library_is_too_old_is_refused(runtime, tmp_path):
    with pytest.raises(BuildError, match=r"Set Runtime to python3\.12 or later"):
        target_for(runtime, tmp_path)


@pytest.mark.parametrize("version", ["3.12", "3.14"])
def test_a_later_runtime_is_accepted(version, tmp_path):
    assert target_for(f"python{version}", tmp_path).python == version


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ({"python": "3.14"}, ("3.14", "x86_64-manylinux_2_34")),
        ({"architecture": "arm64"}, ("3.13", "aarch64-manylinux_2_34")),
    ],
)
def test_the_template_gives_what_the_flags_leave_out(flags, expected):
    assert stack.target(REPOSITORY, **flags) == expected


@pytest.mark.parametrize("runtime", ["!Ref Runtime", "nodejs22.x", "python3.13.1", "'3.13'"])
def test_a_flag_stands_in_for_a_runtime_that_cannot_be_read(runtime, tmp_path):
    with pytest.raises(BuildError, match="or give --python"):
        target_for(runtime, tmp_path)
    assert stack.target(tmp_path, python="3.12").python == "3.12"


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        ("", "--python 3.13 --architecture arm64"),
        ("--python=3.13", "--python 3.13 --architecture arm64"),
        ("--architecture=arm64", "--python 3.13 --architecture arm64"),
        ("--python=3.11 --architecture=arm64", "Give 3.12 or later"),
        ("--python=3.13.1 --architecture=arm64", "such as 3.13, and not '3.13.1'"),
        ("--python=3.99 --architecture=arm64", "Python 3.99 is not on this machine"),
        ("--python= --architecture=arm64", "such as 3.13, and not ''"),
        ("--python=3.13 --architecture=amd64", "x86_64 and arm64, and not 'amd64'"),
    ],
)
def test_a_build_with_no_template_says_what_to_give(flags, advice, tmp_path):
    root = copy_project(None, tmp_path)
    status, _, errors = outcome_of(root, "build", "--out", "out", *flags.split())
    assert (status, advice in errors) == (1, True), errors
    assert not (root / "out").exists()


def test_a_packages_file_for_python_2_does_not_stop_the_rest_from_compiling(tmp_path):
    target, folder = stack.Platform("{}.{}".format(*sys.version_info), ""), tmp_path / "packages"
    folder.mkdir()
    (folder / "_py2.py").write_text("print 'two'")
    (folder / "used.py").touch()
    with cache.opened(tmp_path) as kept:
        interpreter.compile_bytecode(target, folder, kept, strict=False)
        assert [path.name.partition(".")[0] for path in folder.rglob("*.pyc")] == ["used"]
        with pytest.raises(BuildError, match=r"_py2\.py"):
            interpreter.compile_bytecode(target, folder, kept)
