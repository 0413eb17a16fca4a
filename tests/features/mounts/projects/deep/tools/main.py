from coldcall import mount

mount(command=["python", "tools/_server.py"], publish="*")
