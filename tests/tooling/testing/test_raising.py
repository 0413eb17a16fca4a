"""The test client can raise what a caller would never see."""

import pytest

from coldcall.testing import Client
from support import LEGACY, MODERN


@pytest.mark.parametrize("revision", [MODERN, LEGACY[0]])
@pytest.mark.parametrize("name", ["now", "awaited", "later"])
def test_an_unexpected_exception_is_raised_only_on_request(project, name, revision):
    root = project("raising")
    assert "unexpected error" in Client(root, revision=revision).call(name).text
    client = Client(root, revision=revision, raise_errors=True)
    with pytest.raises(ZeroDivisionError) as raised:
        client.call(name)
    assert raised.traceback[-1].name == name
    assert client.call("refuses").text == "no"
    assert client.call("refuses", unknown=1).is_error
