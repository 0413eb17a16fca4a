import os

from coldcall import mount

mount(
    url=os.environ["REMOTE"],
    bearer_secret="remote",
    subject_header="X-User",
    publish="*",
    replay_questions=os.environ.get("REPLAY") == "yes",
)
