from coldcall import tool

for number in range(7):

    @tool(name=f"t{number}")
    def nothing():
        """Do nothing."""
