from coldcall import before_call


@before_call
def allow(call):
    pass
