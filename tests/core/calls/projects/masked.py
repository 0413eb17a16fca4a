from pydantic import SecretStr

from coldcall import resource


@resource("files://{names}")
def files(names: list[SecretStr]) -> str:
    return "/".join(name.get_secret_value() for name in names)
