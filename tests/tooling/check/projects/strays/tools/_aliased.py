import coldcall


def audit(call, result): ...


coldcall.after_call(audit)
