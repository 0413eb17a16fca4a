"""Which refusal comes first when a mirrored header and an argument are both wrong."""


def test_a_false_header_is_told_before_a_bad_argument(serve):
    arguments, headers = {"region": "eu", "n": "many"}, {"Mcp-Param-Region": "us"}
    assert serve("mirrored").call("routed", arguments, headers=headers).code == (400, -32020)
