import os

from coldcall import mount

from ._asker import server

PUBLISH = {
    "plain": {},
    "waits": {"replay_questions": True},
    "samples": {"replay_questions": True},
    "returns": {"replay_questions": "input_required"},
}

if os.environ.get("AS_COMMAND"):
    mount(command=["python", "tools/_asker.py"], publish=PUBLISH)
elif url := os.environ.get("AT_URL"):
    mount(url=url, publish=PUBLISH)
else:
    mount(server, publish=PUBLISH)
mount(server, prefix="closed_", publish="*")
mount(server, prefix="mistaken_", publish=["returns"], replay_questions=True)
