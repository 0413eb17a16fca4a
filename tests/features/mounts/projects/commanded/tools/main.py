from coldcall import mount

OLD = ["python", "tools/_old.py"]

mount(
    command=OLD,
    publish="*",
    env={"MODE": "quiet", "NEEDS_AUTH": "false"},
    secret_env={"KEY": "shop-key"},
)
mount(
    command=OLD,
    publish=["state", "ask"],
    prefix="trusted_",
    aws_credentials=True,
    shared=True,
    replay_questions=True,
)
