"""A template's variables stay inside their folder, even where their type hides them."""

from urllib.parse import quote


def test_a_decoded_value_cannot_climb_out_behind_a_masking_type(serve):
    server = serve("masked")

    def read(names):
        return server.rpc("resources/read", {"uri": f"files://{quote(names, safe='')}"})

    assert read('["a","b"]').result["contents"][0]["text"] == "a/b"
    assert read('["..","b"]').code == (200, -32602)
