"""Refresh tokens, and every way in which a grant ends."""

import pytest

from browser import ORIGIN, Browser, link_in
from coldcall.core.protocol.messages import TASKS
from coldcall.core.questions.links import User
from coldcall.core.storage.table import FOR_EVER, StoreError
from coldcall.features.state.owners import user_prefix
from logins import App, refusal
from support import outcome_of

ENDED = 400, "invalid_grant"


def test_a_token_stays_good_until_its_successor_has_been_used(server, app):
    first = app.sign_in().tokens["refresh_token"]
    second = app.refresh(first).json["refresh_token"]
    assert app.refresh(first).json["refresh_token"] == second != first
    third, before = app.refresh(second).json["refresh_token"], server.rows()
    assert refusal(app.refresh(first)) == ENDED and server.rows() == before
    assert app.refresh(third).status == 200


def test_a_refresh_takes_address_and_groups_anew(provider, app):
    app.sign_in()
    provider.people["ada"] = {"groups": ["staff"], "email": "lovelace@example.com"}
    app.refresh()
    assert app.call("whoami").value["email"] == "lovelace@example.com"
    assert app.call("write").text == "written"
    provider.people["ada"] = {}
    app.refresh()
    assert app.call("whoami").value["groups"] == []


@pytest.mark.parametrize("now", [None, {"email": "ada@home.example"}, {"org": "b"}])
def test_a_refusal_ends_the_grant_even_for_a_repeat(start, provider, now):
    provider.people["ada"] = {"org": "a"}
    app = App(server := start('identity_claims = ["org"]'), provider).sign_in()
    app.refresh(first := app.tokens["refresh_token"])
    provider.people["ada"] = now
    assert refusal(app.refresh(first)) == ENDED and server.rows() == []


@pytest.mark.parametrize("fault", ["down", "error", "nonsense", "wrong shape"])
def test_an_outage_is_a_503_and_loses_nothing(provider, app, fault):
    app.sign_in()
    provider.fault = fault
    assert refusal(app.refresh()) == (503, "temporarily_unavailable")
    provider.fault = None
    assert app.refresh().status == 200


def test_the_providers_new_token_is_kept_when_a_later_step_fails(provider, app):
    provider.metadata["userinfo_endpoint"] = f"{provider.url}/userinfo"
    for status, expected in (200, 200), (500, 503), (401, 503), (200, 200):
        provider.userinfo = lambda status=status: (status, {"sub": "ada"})
        assert (app if hasattr(app, "tokens") else app.sign_in()).refresh().status == expected


@pytest.mark.parametrize("failing", [0, 1])
@pytest.mark.parametrize("lands", [False, True])
def test_a_write_that_fails_signs_nobody_out(server, app, monkeypatch, advance, failing, lands):
    write, writes = server.data.write, []

    def unsteady(*arguments):
        writes.append(arguments)
        if len(writes) - 1 != failing:
            return write(*arguments)
        if lands:
            write(*arguments)
        raise StoreError

    app.sign_in()
    monkeypatch.setattr(server.data, "write", unsteady)
    assert app.refresh().status == (200 if failing else 503)
    advance(31)
    assert app.refresh().status == 200


def test_a_refresh_that_runs_out_of_time_keeps_the_providers_new_token(start, provider, tmp_path):
    hook = f"""
        import os, time
        from coldcall import authenticate
        @authenticate
        def who(token, verified):
            while os.path.exists({str(tmp_path / "hang")!r}):
                time.sleep(0.01)
            return verified if "read" in verified.scopes else None
    """
    app = App(server := start(files={"tools/who.py": hook}), provider).sign_in()
    (tmp_path / "hang").touch()
    server.seconds = 6
    assert app.refresh().status == 503
    (tmp_path / "hang").unlink()
    server.seconds = 30
    assert app.refresh().status == 200


def test_a_provider_that_wants_to_see_the_person_again_ends_the_grant(provider, app):
    app.sign_in()
    provider.reply = lambda *request: (400, {"error": "interaction_required"})
    assert refusal(app.refresh()) == ENDED


def test_a_grant_ends_after_30_idle_days(app, advance):
    app.sign_in()
    for days, status in (29, 200), (29, 200), (31, 400):
        advance(days * 86_400)
        assert app.refresh().status == status


def test_a_grant_that_cannot_be_checked_ends_after_a_day(provider, app, advance):
    provider.refreshable = False
    app.sign_in()
    for status in 200, 400:
        advance(13 * 3600)
        assert app.refresh().status == status


def test_a_refresh_can_narrow_its_scopes_and_not_widen_them(app):
    app.sign_in(scope="read")
    assert refusal(app.refresh(scope="read write")) == (400, "invalid_scope")
    app.sign_in(scope="read write")
    assert app.refresh(scope="read offline_access").json["scope"] == "read"
    assert app.refresh().json["scope"] == "read write"


def test_a_new_provider_is_never_shown_the_old_ones_token(start, provider, app):
    app.sign_in().server = start(LOGIN_ISSUER=f"{provider.url}/other")
    provider.requests.clear()
    assert app.call("whoami").status == 401
    assert refusal(app.refresh()) == ENDED and provider.requests == []


@pytest.mark.parametrize("kind", ["access_token", "refresh_token"])
def test_only_its_own_client_can_use_or_revoke_a_token(server, provider, app, kind):
    token, other = app.sign_in().tokens[kind], App(server, provider).sign_in("bo")
    assert refusal(other.refresh(app.tokens["refresh_token"])) == ENDED
    assert other.send("/oauth/revoke", token=token).status == 400
    assert app.send("/oauth/revoke", token="unknown").status == 200 and len(server.rows()) == 2
    assert app.send("/oauth/revoke", token=token).status == 200
    assert refusal(app.refresh()) == ENDED and other.refresh().status == 200


@pytest.mark.parametrize("command", [["sign-out"], ["erase", "--yes"]])
def test_the_owner_can_end_a_users_grants(server, provider, app, tmp_path, command):
    other = App(server, provider).sign_in("bo")
    app.sign_in()
    assert outcome_of(tmp_path, "users", *command, "ada", "--local")[0] == 0
    assert refusal(app.refresh()) == ENDED and other.refresh().status == 200


def test_a_task_belongs_to_its_user_through_any_client(server, provider, app):
    able = {"capabilities": {"extensions": {TASKS: {}}}}
    task = {"taskId": app.sign_in().call("slowly", **able).result["taskId"]}
    for user, found in ("ada", True), ("bo", False):
        server.token = App(server, provider).sign_in(user).tokens["access_token"]
        assert ("result" in server.rpc("tasks/get", task, **able).json) is found


def test_a_link_opens_after_a_login_as_its_user(server, provider, app):
    link = link_in(app.sign_in().call("wipe"))
    assert Browser(server, provider, user="bo").open(link).status == 403
    (browser := Browser(server, provider)).open(link)
    assert "offline_access" not in provider.asked["scope"]
    browser.submit()
    assert app.call("wipe").text == "wiped"


def test_a_person_sees_and_ends_their_own_clients_and_accounts(server, provider, app):
    other = App(server, provider, client_name="Bo's").sign_in("bo")
    app.sign_in()
    key = user_prefix(User(provider.url, "ada", {})) + "connection#Forge"
    server.data.write(key, b"{}", FOR_EVER, 0)
    (bo := Browser(server, provider, user="bo")).open(f"{ORIGIN}/pages/")
    page = (ada := Browser(server, provider)).open(f"{ORIGIN}/pages/")
    assert "Notes" in page.text and "Forge" in page.text and "Bo's" not in page.text
    ids = [field["value"] for field in page.all("input") if field["name"] == "coldcall.id"]
    client = {"coldcall.section": "section:clients", "coldcall.id": ids[0]}

    bo.submit("end", **client)
    assert ada.post("end", **client, **{"coldcall.proof": "0"}).status == 403
    assert app.refresh().status == 200
    assert "Notes" not in ada.submit("end", **client).text and refusal(app.refresh()) == ENDED
    assert "Forge" not in ada.submit("end").text and server.data.read(key) is None
    assert other.refresh().status == 200

    assert "signed out" in ada.submit("sign_out").text
    assert "prompt=login" in ada.request("GET", "/pages/").headers["location"]
