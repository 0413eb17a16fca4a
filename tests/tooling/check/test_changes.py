"""What `check --against` says of each change between two versions of a project."""

import pytest

from support import coldcall

CHANGES = [
    ("wider_type", None),
    ("more_choices", None),
    ("higher_limit", None),
    ("more_results", None),
    ("renamed", "breaks callers: renamed: it is gone"),
    ("now_required", "arguments.x is now required"),
    ("parameter_removed", "arguments.x is gone"),
    ("narrower_items", "the type of arguments.x[]"),
    ("fewer_choices", "the choices of arguments.x"),
    ("new_limit", "the maxLength of arguments.x"),
    (
        "result_removed",
        "result.a may now be absent",
    ),
    ("nullable_result", "the type of result"),
    ("new_scope", "breaks callers: new_scope: it now needs the scope s"),
    ("new_group", "widens access: new_group: it now admits the group b"),
    ("group_removed", "no longer needs a group"),
    ("opened", "open to anonymous"),
    ("unconfirmed", "no longer asks"),
    ("higher_rate", "rate limit is higher"),
]


@pytest.fixture(scope="module")
def changes(project):
    """The lines of the report, by tool."""
    saved = coldcall(project("changes_before"), "manifest", check=True).stdout
    root = project("changes_after", files={"saved.json": saved})
    report = coldcall(root, "check", "--against", "saved.json").stdout
    *lines, last = report.partition(" warnings.\n")[2].splitlines()
    assert last.startswith("If that is meant")
    found = {tool: [] for tool, _ in CHANGES}
    for line in lines:
        found[line.split(": ")[1]].append(line)
    return found


@pytest.mark.parametrize(("tool", "said"), CHANGES)
def test_changes_that_break_or_widen_are_told_from_those_that_do_not(changes, tool, said):
    found = changes[tool]
    assert found == [] if said is None else any(said in change for change in found)
