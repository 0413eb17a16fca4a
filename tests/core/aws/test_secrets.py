"""Where a tool's secrets come from, and how long they are kept."""


def test_secrets_are_cached_and_come_from_the_prefix_or_the_map(serve, secrets_manager):
    env = {"PREFIX": "app/tools/", "NAMES": "db", "ARNS": "arn:db"}
    server = serve("vault", env={f"COLDCALL_SECRETS_{name}": env[name] for name in env})
    for name, value in {"app/tools/a": "1", "arn:db": "password", "elsewhere": "no"}.items():
        secrets_manager.put(name, value)
    assert server.call("read", {"name": "db"}).text == "password"
    assert server.call("read", {"name": "a"}).text == "1"
    secrets_manager.put("app/tools/a", "2")
    assert server.call("read", {"name": "a"}).text == "1"
    assert server.call("read", {"name": "a", "fresh": True}).text == "2"
    assert "does not exist" in server.call("read", {"name": "elsewhere"}).failure


def test_locally_secrets_come_from_the_environment(serve):
    server = serve("vault", env={"COLDCALL_SECRET_API_KEY": "k"})
    assert server.call("read", {"name": "api-key"}).text == "k"
    assert "COLDCALL_SECRET_OTHER" in server.call("read", {"name": "other"}).failure
