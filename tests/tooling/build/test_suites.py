from coldcall.tooling.build import suites


def test_only_a_suite_that_nothing_imports_is_removed(project):
    folder = project("suites")
    before = set(folder.rglob("*"))
    suites.remove(folder, ["shelf.by_tool.tests"])
    gone = {path.relative_to(folder).as_posix() for path in before - set(folder.rglob("*"))}
    assert gone == {"shelf/tests", "shelf/tests/test_it.py"}
