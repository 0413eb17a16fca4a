"""Serves a file byte for byte, since a host checks it against its digest."""

from coldcall.core.api.call import Call
from coldcall.core.calls.executor import Executor
from coldcall.features.skills.target import SkillFile


class SkillExecutor(Executor[SkillFile]):
    def run(self, call: Call) -> str | bytes:
        data = self.target.read(self.services.root)
        try:
            return data.decode()
        except UnicodeError:
            return data


EXECUTOR = SkillExecutor
