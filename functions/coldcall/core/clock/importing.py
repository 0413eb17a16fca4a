import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading_a_library() -> Iterator[None]:
    """That makes many objects and no garbage, so looking for it only slows a cold start."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.freeze()
            gc.enable()
