import base64
import codecs
import hashlib
import sys

import pytest

from coldcall import Caller, ProtocolError
from coldcall.testing import Client
from support import outcome_of, problems

URI = "skill://refunds/SKILL.md"


def top(name="refunds", more=""):
    return f"---\nname: {name}\ndescription: Refund well.\n{more}---\n# Refunds\n".encode()


def files(declared='skill("refunds")', **more):
    module = {"tools/skills.py": f"from coldcall import skill\n{declared}\n"}
    others = {f"tools/refunds/{name}": data for name, data in more.items()}
    return module | {"tools/refunds/SKILL.md": top()} | others


def content(client, uri):
    [read] = client.read(uri)
    return read["text"].encode() if "text" in read else base64.b64decode(read["blob"])


def test_every_file_is_served_as_its_digest_says_and_none_is_imported(project):
    inside = {
        "SKILL.md": codecs.BOM_UTF8
        + top(more="made: 2030-01-31\nhidden: no\n").replace(b"\n", b"\r\n"),
        "scripts/run.py": b"print 'python 2'",
        "scripts/boom.py": b"import missing",
        "a b/é#.png": b"\x89PNG\0",
        ".env": b"SECRET=1",
    }
    client = Client(project(files=files(**inside)))
    [skill] = client.request("skills/list")["skills"]
    assert client.request("skills/get", {"uri": URI})["skill"] == skill
    assert (skill["frontmatter"]["made"], skill["frontmatter"]["hidden"]) == ("2030-01-31", "no")
    assert len(skill["resources"]) == 4 and content(client, URI).startswith(b"---\r\n")
    for file in skill["resources"]:
        data = content(client, file["uri"])
        assert (file["digest"], file["size"]) == (
            f"sha256:{hashlib.sha256(data).hexdigest()}",
            len(data),
        )
    assert not [name for name in sys.modules if name.startswith("tools.refunds")]
    children = client.request("resources/directory/read", {"uri": "skill://refunds"})["resources"]
    assert [(each["name"], each["mimeType"]) for each in children] == [
        ("refunds", "text/markdown"),
        ("a b", "inode/directory"),
        ("scripts", "inode/directory"),
    ]


def test_the_rules_cover_the_list_the_skill_its_files_and_its_folders(project):
    root = project(files=files('skill("refunds", groups=["support"])', **{"a/b.md": b"b"}))
    client = Client(root, caller=Caller("ada"))
    assert (
        client.request("skills/list")["skills"]
        == client.request("resources/list")["resources"]
        == []
    )
    for method, uri in [
        ("skills/get", URI),
        ("resources/read", "skill://refunds/a/b.md"),
        ("resources/directory/read", "skill://refunds/a"),
    ]:
        client.caller = Caller("ada")
        with pytest.raises(ProtocolError, match="There is no") as raised:
            client.request(method, {"uri": uri})
        client.caller = Caller("ada", groups=["support"])
        assert raised.value.code == -32602 and client.request(method, {"uri": uri})
    assert "ChatGPT copies" in outcome_of(root, "check", "--directory")[1]


def test_an_inner_skill_is_listed_by_itself_and_among_the_outer_ones_files(project):
    both = files('skill("refunds")\nskill("refunds/late")', **{"late/SKILL.md": top("late")})
    client = Client(project(settings="page_size = 1", files=both))
    first = client.request("skills/list")
    [outer], [inner] = (
        first["skills"],
        client.request("skills/list", {"cursor": first["nextCursor"]})["skills"],
    )
    assert (
        inner["uri"] == "skill://refunds/late/SKILL.md"
        and inner["resources"][0] in outer["resources"]
    )


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (files(**{"SKILL.md": top("other")}), "its folder's is 'refunds'"),
        (files(**{"SKILL.md": top("Refunds")}), "single hyphens"),
        (files(**{"SKILL.md": b"# Refunds"}), "first line must be ---"),
        (files(**{"SKILL.md": top(more="note: a: b\n")}), "line 4"),
        (files(**{"SKILL.md": b"---\nname: refunds\n---\n"}), "description must be text"),
        (files(**{"SKILL.md": top().decode().encode("utf-16")}), "Save it as UTF-8"),
        (files(**{f"{number}.md": b"" for number in range(512)}), "512 files"),
        (files(**{"big.bin": bytes(5_000_000)}), "would not fit a reply"),
        (files('skill("missing")'), "no tools/missing/SKILL.md"),
        (files('skill("../docs")'), "under tools/"),
        (
            files(
                'skill("refunds")\nskill("refunds/late", groups=["a"])',
                **{"late/SKILL.md": top("late")},
            ),
            "inside another skill",
        ),
        (
            files(**{"p.py": b"from coldcall import before_call\n@before_call\ndef a(call): ..."}),
            "never runs",
        ),
    ],
    ids=range(12),
)
def test_a_faulty_skill_fails_the_build_with_its_cause(project, given, cause):
    [problem] = problems(project(files=given))
    assert cause in problem and "error" in problem


def test_a_symbolic_link_fails_the_build(project):
    root = project(files=files())
    (root / "tools/refunds/secrets.toml").symlink_to(root / "pyproject.toml")
    [problem] = problems(root)
    assert "tools/refunds/secrets.toml is a symbolic link" in problem
