"""Stands for a connection pool, which starts its worker when it is first used."""

import asyncio


class Pool:
    def __init__(self):
        self._jobs, self._worker = asyncio.Queue(), None

    async def double(self, number):
        self._worker = self._worker or asyncio.create_task(self._work())
        await self._jobs.put((number, done := asyncio.Future()))
        return await done

    async def _work(self):
        while True:
            number, done = await self._jobs.get()
            done.set_result(2 * number)
