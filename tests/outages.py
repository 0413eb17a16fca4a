"""A request made while a service is slow, down or answering nonsense."""

SECONDS = 1.5


def during(service, fault, server, name):
    """The reply while the service is broken.

    `name` is a tool to call, or a path to get.
    """
    service.fault, server.seconds = fault, SECONDS
    reply = server.get(name) if name.startswith("/") else server.call(name)
    assert "Traceback" not in reply.body
    service.fault, server.seconds = None, 30
    return reply
