from shared_lib import adopted, ping  # noqa: F401

from coldcall import tool

from . import _aliased, _factory  # noqa: F401

tool(adopted)
_factory.publish()
