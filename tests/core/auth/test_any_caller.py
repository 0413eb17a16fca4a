"""Whoever calls, the lists and the calls agree."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coldcall import Caller
from coldcall.core.auth.gate import FixedGate
from properties import seeded
from support import Endpoint

NAMES = [f"n{n}" for n in range(9)]
WORDS = st.frozensets(st.sampled_from("abc"))


@pytest.fixture(scope="module")
def ruled(project):
    return project("every_rule", "allow_anonymous = true")


@settings(seeded, max_examples=60)
@given(
    st.builds(Caller, st.sampled_from([None, "ada"]), st.none(), WORDS, WORDS, st.just({})),
    WORDS,
    st.booleans(),
)
def test_a_caller_reaches_exactly_what_its_lists_hold(ruled, caller, required, sign_in):
    server = Endpoint(
        ruled, {"COLDCALL_REQUIRED_GROUPS": ",".join(required)}, gate=FixedGate(caller, sign_in)
    )
    for kind, use, key, names in (
        ("tools", "call", "name", [*NAMES, "open"]),
        ("prompts", "get", "name", NAMES),
        ("resources", "read", "uri", [f"x://{name}" for name in NAMES]),
    ):
        listed = {item[key] for item in server.rpc(f"{kind}/list").result[kind]}
        if kind == "tools" and sign_in and caller.subject is None and not required:
            listed.remove("n0")  # It needs only a sign-in, which a client offers for what it sees.
        assert {
            name for name in names if "result" in server.rpc(f"{kind}/{use}", {key: name}).json
        } == listed
