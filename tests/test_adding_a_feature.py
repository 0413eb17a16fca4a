"""The feature in docs/architecture.md works from a folder of its own."""

import importlib
import re

import coldcall.features
from support import REPOSITORY


def test_a_declaration_a_method_and_a_page_need_one_new_folder(serve, tmp_path, monkeypatch):
    page = (REPOSITORY / "docs/architecture.md").read_text()
    (tmp_path / "echo").mkdir()
    (tmp_path / "echo/__init__.py").touch()
    for name, code in re.findall(r"```py\n# features/(\S+)\n(.*?)```", page, re.S):
        (tmp_path / name).write_text(code)
    monkeypatch.setattr(coldcall.features, "__path__", [*coldcall.features.__path__, str(tmp_path)])
    importlib.invalidate_caches()

    source = "from coldcall.features.echo.api import echo\necho('hello')"
    server = serve(files={"tools/main.py": source})
    assert server.call("hello").text == "hello"
    assert server.rpc("echo/list").result["words"] == ["hello"]
    assert server.get("/pages/echo").body == "hello"
