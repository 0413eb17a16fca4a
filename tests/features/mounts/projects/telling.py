from coldcall import mount

mount(command=["sh", "-c", 'echo "bad key $KEY" >&2'], publish="*", secret_env={"KEY": "key"})
