from coldcall import tool

for number in range(8):

    @tool(name=f"t{number}", description="T" * 1000)
    def nothing(): ...
