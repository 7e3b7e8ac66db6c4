"""An event loop for asynchronous labelers."""

import asyncio
import threading
from collections.abc import Awaitable
from concurrent.futures import Future
from contextlib import suppress


class BackgroundLoop:
    """Runs in its own thread, since the caller's thread may already run a loop, as a notebook's does."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._run_forever, name="akin-labeler", daemon=True).start()

    def _run_forever(self) -> None:
        while True:
            # asyncio lets these two escape from a task. The task's future holds them too, so the caller gets them.
            with suppress(KeyboardInterrupt, SystemExit):
                self._loop.run_forever()

    def schedule[T](self, awaitable: Awaitable[T]) -> Future[T]:
        async def await_result() -> T:
            return await awaitable

        return asyncio.run_coroutine_threadsafe(await_result(), self._loop)
