"""The examples in the manual, as files. An example's first line names the file it belongs in."""

import re
import shutil

from support import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.M | re.S)


def examples(page):
    return [
        block
        for language in ("python", "toml", "html", "markdown")
        for block in blocks(page, language)
    ]


def write_examples(page, root):
    (root / "tools").mkdir(parents=True, exist_ok=True)
    shutil.copy(REPOSITORY / "tests/orders.yaml", root / "tools")
    (root / "pyproject.toml").touch()
    for block in examples(page):
        path = root / re.match(r"(?:#|<!--) (\S+)(?: -->)?\n", block)[1]
        path.parent.mkdir(exist_ok=True)
        with path.open("a") as file:
            file.write(block.partition("\n")[2] if path.suffix == ".md" else block)
    return root
