"""One file of a skill."""

import codecs
import os
from typing import NamedTuple

from coldcall.core.manifest.targets import Check

SKILLS = "io.modelcontextprotocol/skills"


class SkillFile(NamedTuple):
    path: str
    """From the project's root."""
    input: Check = Check("unchecked")
    output: Check = Check("unchecked")

    def read(self, root: str) -> bytes:
        """A host finds no frontmatter behind the mark that some editors put first."""
        with open(os.path.join(root, self.path), "rb") as file:
            data = file.read()
        return data.removeprefix(codecs.BOM_UTF8) if self.path.endswith("/SKILL.md") else data


TARGET = SkillFile
