from .main import first  # noqa: F401
