"""`coldcall users`, on the local store and on a pool that gives one user a page."""

import json
import os
import time

import pytest

from coldcall.core.questions.links import User
from coldcall.core.storage.table import FOR_EVER
from coldcall.features.state.owners import user_prefix
from coldcall.tooling.local.sqlite import FOLDER, LocalStore
from servers import Loopback
from support import outcome_of

STACK = b"""<Response><DescribeStacksResult><Stacks><member><Outputs>
<member><OutputKey>McpUrl</OutputKey><OutputValue>url</OutputValue></member>
<member><OutputKey>UserPoolId</OutputKey><OutputValue>pool</OutputValue></member>
<member><OutputKey>ClientId</OutputKey><OutputValue>client</OutputValue></member>
</Outputs></member></Stacks></DescribeStacksResult></Response>"""
USERS = [
    ("1", "sam@example.com"),
    ("Company_a", "Ada@Example.com"),
    ("Company_s", "Sam@example.com"),
    ("Company_m", "boss@example.com"),
]


@pytest.fixture
def store(tmp_path):
    store = LocalStore(tmp_path / FOLDER)
    for subject, tenant, rest, expires in [
        ("ada", "a", "connection#tracker", FOR_EVER),
        ("ada", "b", "value#a#b/\nc", FOR_EVER),
        ("bob", "a", "value#theirs", FOR_EVER),
        ("ada", "a", "value#stale", int(time.time()) - 1),
    ]:
        key = user_prefix(User("issuer", subject, {"org": tenant})) + rest
        store.write(key, f"secret of {subject}".encode(), expires, 0)
    return store


def test_data_lists_names_and_sizes_and_no_contents(store, tmp_path):
    _, output, _ = outcome_of(tmp_path, "users", "data", "ada", "--local")
    rows = sorted(line.split() for line in output.splitlines()[2:])
    assert sorted([*row[:2], *row[3:]] for row in rows) == [
        ["connection", "13", "tracker"],
        ["value", "13", r"a#b/\nc"],
        ["value", "13", "expired", "stale"],
    ]


def test_erase_asks_and_then_erases_only_that_user(store, tmp_path):
    erase, file = ("users", "erase", "ada", "--local"), tmp_path / FOLDER / "store.sqlite"
    assert "--tenant or --all-tenants" in outcome_of(tmp_path, *erase, "--yes")[2]
    b = user_prefix(User("issuer", "ada", {"org": "b"}))[-17:-1]
    assert "Erased 1 item." in outcome_of(tmp_path, *erase, "--tenant", b, "--yes")[1]
    assert outcome_of(tmp_path, *erase)[0] == 1
    assert "Erased 1 item." in outcome_of(tmp_path, *erase, input="y\n")[1]
    assert "Nothing is stored" in outcome_of(tmp_path, *erase)[1]
    assert b"secret of ada" not in file.read_bytes()
    assert store.read(user_prefix(User("issuer", "bob", {"org": "a"})) + "value#theirs")


@pytest.fixture
def pool(tmp_path):
    def respond(request):
        if b"DescribeStacks" in request.body:
            return 200, STACK
        operation, asked = request.headers["X-Amz-Target"].split(".")[1], json.loads(request.body)
        if operation == "ListUsers":
            at = int(asked.get("PaginationToken", 0))
            attributes = [
                {"Name": "sub", "Value": f"s{at}"},
                {"Name": "email", "Value": USERS[at][1]},
                {"Name": "email_verified", "Value": str(at < 3).lower()},
            ]
            user = {"Username": USERS[at][0], "Enabled": True, "UserStatus": "CONFIRMED"}
            more = {"PaginationToken": str(at + 1)} if at + 1 < len(USERS) else {}
            return 200, {"Users": [user | {"Attributes": attributes}], **more}
        if operation == "AdminGetUser":
            return 400, {"__type": "UserNotFoundException"}
        if operation.startswith("Admin") and "List" not in operation:
            server.changes.append((operation, asked["Username"]))
        return 200, {}

    with Loopback(respond) as server:
        env = os.environ | {"AWS_ENDPOINT_URL": server.url}
        server.users = lambda *words: outcome_of(tmp_path, "users", *words, "--stack", "s", env=env)
        server.changes = []
        yield server


def test_disable_finds_a_federated_user_and_says_how_long_their_token_lasts(pool):
    assert "up to 15 minutes" in pool.users("disable", "ADA@example.com")[1]
    assert pool.changes == [
        (name, "Company_a") for name in ("AdminDisableUser", "AdminUserGlobalSignOut")
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["group", "boss@example.com", "admins"], "has not verified it"),
        (["disable", "sam@example.com"], "s0 (active), s2 (active)"),
        (["erase", "eve@example.com", "--yes"], "the pool has no user 'eve@example.com'"),
        (["ungroup", "s0", "staf"], "is not in 'staf'"),
        (["add", "Sam <sam@example.com>"], "is not an e-mail address"),
    ],
)
def test_a_doubtful_command_changes_nothing(pool, words, message):
    status, _, errors = pool.users(*words)
    assert (status, pool.changes) == (2, [])
    assert message in errors


@pytest.mark.parametrize("tenant", ["b", "0" * 16, ""])
def test_a_tenant_that_holds_nothing_of_the_users_is_an_error(store, tmp_path, tenant):
    erase = "users", "erase", "ada", "--local", "--yes", "--tenant", tenant
    status, _, errors = outcome_of(tmp_path, *erase)
    prefix = user_prefix(User("issuer", "ada", {"org": "b"}))
    assert (status, prefix[-17:-1] in errors) == (2, True)
    assert store.read(prefix + "value#a#b/\nc")
