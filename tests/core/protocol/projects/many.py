from coldcall import resource

for number in range(700):

    @resource(f"shop://t{number}/{{id}}", name=f"t{number}")
    def item(id: str) -> str:
        return id
