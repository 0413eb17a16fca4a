"""What `check` prints, and when it fails."""

import shutil
from pathlib import Path

from support import outcome_of


def test_check_warns_of_what_hurts_and_fails_only_on_errors(project):
    root = project("hurtful")
    status, output, _ = outcome_of(root, "check")
    for said in (
        "U+202E",
        "U+E0041",
        "no description for a b",
        "name 'a b'",
        "anyOf at the root",
        "without items",
    ):
        assert said in output
    assert (status, "tools/main.py:6: warning" in output, " tokens (f " in output) == (
        0,
        True,
        True,
    )
    assert (
        outcome_of(root, "check", "--strict")[0]
        == outcome_of(project("syntax_error"), "check")[0]
        == 1
    )


def test_check_fails_on_a_change_until_the_saved_manifest_is_updated(project):
    root = project("adding")
    outcome_of(root, "manifest", "--out", "saved.json")
    shutil.copy(Path(__file__).parent / "projects/adding_unscoped.py", root / "tools/main.py")
    status, output, _ = outcome_of(root, "check", "--against", "saved.json")
    assert (status, "widens access: add: it no longer needs the scope read" in output) == (1, True)
    outcome_of(root, "manifest", "--out", "saved.json")
    assert outcome_of(root, "check", "--against", "saved.json")[0] == 0
