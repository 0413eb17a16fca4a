"""What every store must do. A subclass gives the fixtures `store` and `receive`."""

import time
from concurrent.futures import ThreadPoolExecutor

from coldcall.core.storage.table import MAX_ITEM_BYTES, Item

LATER = int(time.time()) + 3600


class StoreContract:
    def test_a_write_needs_the_version_that_was_read(self, store):
        assert store.read("k") is None
        assert not store.write("k", b"early", LATER, 1)
        assert store.write("k", b"one", LATER, 0)
        assert not store.write("k", b"again", LATER, 0)
        assert store.write("k", b"two", LATER, 1)
        assert not store.write("k", b"stale", LATER, 1)
        assert store.read("k") == Item(2, b"two")
        store.delete("k")
        assert store.read("k") is None

    def test_an_expired_item_reads_as_gone(self, store):
        assert store.write("old", b"data", int(time.time()) - 1, 0)
        assert store.read("old") is None
        assert store.write("old", b"new", LATER, 0)

    def test_the_largest_item_comes_back_whole(self, store):
        data = (bytes(range(256)) * 2000)[:MAX_ITEM_BYTES]
        assert store.write("big", data, LATER, 0)
        assert store.read("big").data == data

    def test_one_of_many_racing_writers_wins(self, store):
        store.write("race", b"", LATER, 0)
        with ThreadPoolExecutor(10) as pool:
            assert sum(pool.map(lambda _: store.write("race", b"x", LATER, 1), range(20))) == 1

    def test_200_counts_against_a_limit_of_50_admit_exactly_50(self, store):
        with ThreadPoolExecutor(40) as pool:
            assert sum(pool.map(lambda _: store.count("n", 50, LATER), range(200))) == 50

    def test_a_cost_is_counted_whole_or_not_at_all(self, store):
        admitted = [store.count("cost", 10, LATER, cost) for cost in (7, 4, 3, 1)]
        assert admitted == [True, False, True, False]

    def test_a_count_that_is_taken_back_frees_one_place_and_never_goes_below_zero(self, store):
        assert store.count("back", 1, LATER)
        for key in "back", "back", "absent":
            store.uncount(key)
        assert [store.count("back", 1, LATER) for _ in range(2)] == [True, False]

    def test_messages_are_sent_together(self, store, receive):
        store.send_all(["a", "b"])
        assert {receive(), receive()} == {"a", "b"}

    def test_a_message_is_delivered(self, store, receive):
        store.send('{"task": "é"}')
        assert receive() == '{"task": "é"}'
