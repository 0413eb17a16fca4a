"""Its package is missing."""

import not_installed  # noqa: F401
