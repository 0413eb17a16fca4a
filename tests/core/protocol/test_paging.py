"""A list comes in pages."""


def test_pages_cover_the_list_once_and_refuse_a_made_up_cursor(serve):
    server, pages, params = serve("seven_tools", "page_size = 3"), [], {}
    while params is not None:
        result = server.rpc("tools/list", params).result
        pages.append([tool["name"] for tool in result["tools"]])
        params = {"cursor": result["nextCursor"]} if "nextCursor" in result else None
    assert pages == [["t0", "t1", "t2"], ["t3", "t4", "t5"], ["t6"]]
    for cursor in "3", "dDI=", "é", 7:
        assert server.rpc("tools/list", {"cursor": cursor}).code == (200, -32602)


def test_a_page_ends_before_it_outgrows_a_reply(serve):
    result = serve("wordy_tools", "max_result_bytes = 9000").rpc("tools/list").result
    assert len(result["tools"]) == 2
    assert "nextCursor" in result
