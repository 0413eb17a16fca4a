"""`@authenticate` has the last word on who a caller is."""

import pytest

from browser import ORIGIN, Browser, link_in
from coldcall import Caller
from coldcall.compiler.compilation import compile_project
from coldcall.testing import Client, Refused
from coldcall.tooling.build import stack
from coldcall.tooling.local.sqlite import LocalStore
from logins import App, OpenId
from servers import URL
from support import REPOSITORY, dev_server, outcome_of, problems

HOOK = "from coldcall import authenticate\n@authenticate\ndef other(token, verified): ...\n"


def ask(server, token):
    return server.call("whoami", headers={"Authorization": token and f"Bearer {token}"})


@pytest.fixture
def server(serve, issuer):
    return serve("plans", env=issuer.env)


def test_a_key_is_the_same_user_as_a_token_and_needs_no_issuer(server, issuer):
    assert ask(server, "key-of-ada").value == ["ada", issuer.url, "pro"] and not issuer.requests
    assert ask(server, issuer.token()).value == ["ada", issuer.url, "free"]
    assert ask(server, "forged").value == ["ada", issuer.url]


def test_none_is_a_401_and_a_fault_is_a_503(server, issuer):
    for token in None, "unknown", issuer.token(sub="revoked"):
        assert ask(server, token).status == 401
    for token in "crash", "text", "nobody", "one-group", issuer.token(sub="mallory"):
        reply = ask(server, token)
        assert reply.status == 503 and "hunter2" not in reply.body


def test_it_cannot_admit_one_of_the_servers_own_tokens_that_is_refused(serve, issuer):
    anyone = HOOK.replace("...", "return __import__('coldcall').Caller('x')")
    server = serve(files={"tools/who.py": anyone}, env=issuer.env)
    own = issuer.token(exp=1), issuer.token(aud="x"), issuer.token(key="two")
    for server.token, status in [*((t, 401) for t in own), (issuer.token(iss="x"), 200)]:
        assert server.rpc("tools/list").status == status


def test_required_groups_apply_to_its_result(serve, issuer):
    server = serve("plans", env=issuer.env | {"COLDCALL_REQUIRED_GROUPS": "pro"})
    assert ask(server, "key-of-ada").status == 200
    assert "error" in ask(server, issuer.token(groups=["pro"])).json


@pytest.mark.parametrize("mode", ["key", "none"])
def test_a_customers_key_works_beside_a_fixed_key_or_none_and_opens_links(serve, tmp_path, mode):
    env = {"AUTH": mode, "KEY": "fixed", "URL": URL, "STATE_KEY": "k"}
    env = {f"COLDCALL_{name}": value for name, value in env.items()}
    server = serve("plans", env=env, store=LocalStore(tmp_path))
    assert ask(server, "fixed").status == (200 if mode == "key" else 401)
    server.token = "key-of-ada"
    page = (browser := Browser(server)).open(link_in(server.call("wipe")))
    assert "Sure?" not in page.text
    browser.page.tags = [tag for tag in page.tags if tag[0] == "form"]
    assert "Sure?" in browser.submit(**{"coldcall.secret": "key-of-ada"}).text


def test_it_needs_no_fixed_key(serve):
    assert ask(serve("plans", env={"COLDCALL_AUTH": "key"}), "key-of-ada").status == 200


def test_it_judges_a_person_who_logs_in(serve, tmp_path):
    with OpenId() as provider:
        env = provider.env | {"COLDCALL_REQUIRED_GROUPS": "free"}
        server = serve("plans", env=env, store=LocalStore(tmp_path), data=LocalStore(tmp_path))
        assert App(server, provider).sign_in().call("whoami").value[2:] == ["free"]
        assert App(server, provider).log_in("revoked").status == 403
        assert Browser(server, provider, user="revoked").open(f"{ORIGIN}/pages/").status == 403


def test_it_judges_a_pages_user_under_your_own_issuer(with_page):
    server = with_page("plans")
    for user, status in ("ada", 200), ("revoked", 403):
        assert Browser(server, server.issuer, user=user).open(f"{ORIGIN}/pages/").status == status


def test_the_test_client_and_dev_run_it(project, tmp_path):
    root = project("plans")
    assert Client(root, token="key-of-ada").call("whoami").structured == ["ada", None, "pro"]
    assert Client(root, caller=Caller("bo")).call("whoami").structured == ["bo", None, "free"]
    with pytest.raises(Refused, match="401"):
        Client(root, token="unknown").call("whoami")
    with pytest.raises(TypeError, match="must return None"):
        Client(root, token="text", raise_errors=True).call("whoami")
    assert "pro" in outcome_of(root, "call", "whoami", "--token", "key-of-ada")[1]
    with dev_server(root, tmp_path / "log") as server:
        assert [ask(server, token).status for token in (None, "key-of-ada", "x")] == [200, 200, 401]
        server.token = "key-of-ada"
        link = link_in(server.call("wipe"))
        browser = Browser(server)
        assert browser.open(link).status == 403
        browser.request("POST", link, "coldcall.secret=key-of-ada")
        assert "Sure?" in browser.open(link).text


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"tools/other.py": HOOK}, "only one can decide"),
        ({"tools/_other.py": HOOK}, "never runs"),
        ({"tools/main.py": HOOK.replace("token, ", "")}, "(token, verified)"),
    ],
)
def test_the_build_refuses_one_that_would_not_run(project, files, cause):
    [problem] = problems(project("plans", files=files))
    assert cause in problem


def test_the_build_refuses_one_that_a_caller_can_walk_past(project):
    config = '[default.deploy.parameters]\nparameter_overrides = "Auth=none"'
    files = {"samconfig.toml": config, "template.yaml": REPOSITORY / "template.yaml"}
    root = project("plans", files=files)
    [problem] = stack.check(root, compile_project(root).manifest)
    assert problem.fatal and "never meets @authenticate" in str(problem)
