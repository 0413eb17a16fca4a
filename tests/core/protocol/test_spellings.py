"""No second spelling of a URI reaches a closed resource or leaves a folder."""

import random
import re
from urllib.parse import quote

import pytest

from support import LEGACY


@pytest.fixture
def read(serve, issuer):
    server = serve("wiki", "allow_anonymous = true", env=issuer.env)
    tokens = {"nobody": None, "ada": issuer.token(), "hr": issuer.token(groups=["hr"])}

    def read(who, uri):
        """The text, or the status of a refusal, or None for not found."""
        server.token = tokens[who]
        reply = server.rpc("resources/read", {"uri": uri}, revision=LEGACY[0])
        if reply.status != 200:
            return reply.status
        if "error" in reply.json:
            return None if reply.error["code"] == -32002 else reply.error["code"]
        return reply.result["contents"][0]["text"]

    read.server = server
    return read


@pytest.mark.parametrize("path", ["team%2Fplan", "%74eam/plan", "team//plan", "team/plan?lang=de"])
def test_a_stranger_must_sign_in_for_every_spelling(read, path):
    assert read("nobody", f"wiki://{path}") == 401
    assert "plan" in read("ada", f"wiki://{path}")


@pytest.mark.parametrize(
    "uri",
    [
        *("wiki://hr//plan", "wiki://./hr/plan", "wiki://hr/plan?lang=de", "wiki://hr/plan/"),
        *("wiki://hr/%2E/plan", "wiki://hr%5Cplan", "wiki://hr/%2Fplan"),
        *("wiki://salaries/", "wiki://salaries?lang=de", "wiki://drafts?a=b&lang=%78x"),
        *("invoice://1.0", "invoice://%201", "invoice://1e0", "invoice://7.0/total"),
        *("price://1.5", "price://1.500", "price://15e-1", "ratio://2.0", "flag://%20true"),
        *("either://1.0", "ratio://7.0/a", "at://2030-01-01T01:00:00%2B01:00"),
        "case://abcdef00-0000-0000-0000-000000000000",
        *("report://all", "report://all?size=2&kind=pay", "report://all?kind=x&kind=pay"),
    ],
)
def test_a_closed_entrys_rules_hold_for_every_spelling(read, uri):
    assert read("ada", uri) is None
    assert isinstance(read("hr", uri), str)


@pytest.mark.parametrize(
    ("uri", "text"),
    [
        ("wiki://news//today?lang=de", "open news//today de"),
        ("wiki://hr", "open hr en"),
        ("wiki://hrm/plan", "open hrm/plan en"),
        ("wiki://hr/menu", "fixed"),
        ("wiki://hr/menu?lang=de", "open hr/menu de"),
        ("wiki://drafts", "open drafts en"),
        ("invoice://2.0", "open 2"),
        ("invoice://1/total", "open 1"),
        ("price://1.51", "open"),
        ("report://all?kind=stock", "open"),
        ("logs://app/a/b", "a/b"),
        ("bundle://" + quote('["a","b.txt"]'), "a/b.txt"),
    ],
)
def test_other_uris_stay_readable(read, uri, text):
    assert read("ada", uri) == text


@pytest.mark.parametrize(
    "uri",
    [
        *("trimmed://%20../key", "trimmed://%20/etc/hosts"),
        *("logs://app//etc/hosts", "logs://app/a//b", "search://all?parts=&parts=etc"),
        *("bundle://" + quote(text, safe="") for text in (r'["\u002e./key"]', '["../key"]')),
        *("bundle://" + quote(text, safe="") for text in ('["/etc"]', '["","etc"]', r'["\u0000"]')),
        *("files://" + quote(text, safe="") for text in ('{"a":"../b"}', '{"../a":"b"}')),
    ],
)
def test_no_decoded_text_leaves_its_folder(read, uri):
    assert read("ada", uri) is None


def test_what_passed_another_entrys_rules_is_not_for_a_shared_cache(read):
    read("hr", "wiki://news")
    scopes = [
        read.server.rpc("resources/read", {"uri": uri}).result["cacheScope"]
        for uri in ("wiki://news", "wiki://hr/plan?lang=de")
    ]
    assert scopes == ["public", "private"]


def respell(chance, uri):
    scheme, path = uri.split("://")
    if scheme == "wiki":
        path = re.sub("/", lambda _: chance.choice(["/", "//", "/./", "\\", "/.//"]), path)
        path = chance.choice(["", "./", "././"]) + path + chance.choice(["", "/", "/.", "//"])
    else:
        number = chance.choice(["{}", "{}.0", "{}e0", " {}", "{}\n", "{}0e-1", "{}.000 "])
        path = re.sub(r"^\d+", lambda found: number.format(found[0]), path)
    path = "".join(f"%{ord(c):02x}" if c.isspace() or chance.random() < 0.2 else c for c in path)
    return f"{scheme}://{path}{chance.choice(['', '', '?lang=de', '?', '?x=1'])}"


def test_no_spelling_of_a_uri_gives_more_than_its_canonical_form(read):
    chance, served = random.Random(11), 0
    paths = ["team/plan", "hr/plan", "hr/menu", "salaries", "news/today"]
    uris = [*(f"wiki://{path}" for path in paths), "invoice://1", "invoice://2", "invoice://7/x"]
    for _ in range(1500):
        who, canonical = chance.choice(["nobody", "ada", "hr"]), chance.choice(uris)
        if isinstance(read(who, uri := respell(chance, canonical)), str):
            served += 1
            assert isinstance(read(who, canonical), str), (who, uri)
    assert served > 300


def test_no_pattern_is_compiled_again_however_many_templates_there_are(serve, monkeypatch):
    server, compiled, compile_ = serve("many"), [], re._compiler.compile
    server.rpc("resources/read", {"uri": "shop://t9/a"})
    monkeypatch.setattr(re._compiler, "compile", lambda *a: compiled.append(a) or compile_(*a))
    assert server.rpc("resources/read", {"uri": "shop://t9/a"}).result["contents"][0]["text"] == "a"
    assert compiled == []
