"""Like numpy, it takes a while to load, and cannot be loaded a second time."""

import os
import time

if os.environ.get("ONCE_ONLY"):
    raise ImportError("cannot load module more than once per process")
os.environ["ONCE_ONLY"] = "loaded"
time.sleep(0.5)
READY = True
