from coldcall import on_error as hook


@hook
def forgotten(call, error): ...
