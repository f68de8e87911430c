"""Batching of the concurrent requests of one event loop."""

import asyncio
from collections.abc import Awaitable, Callable


class RequestBatcher[RequestT, ResultT]:
    """Collects the requests that arrive during a call of `handle_batch`, and passes them to its next call.

    A request never joins a batch that started before it arrived, so it sees every write acknowledged by then. A request
    whose result is None is submitted to `fallback`. While requests are pending, `batch_delay_seconds` lets the clients
    of the previous batch join the next one, which raises throughput if a batch takes much longer than the delay.
    """

    def __init__(
        self,
        handle_batch: Callable[[list[RequestT]], Awaitable[list[ResultT | None]]],
        fallback: RequestBatcher[RequestT, ResultT] | None = None,
        batch_delay_seconds: float = 0,
    ) -> None:
        self.handle_batch = handle_batch
        self.fallback = fallback
        self.batch_delay_seconds = batch_delay_seconds
        self.loop = asyncio.get_running_loop()
        self.pending_requests: list[RequestT] = []
        self.pending_futures: list[asyncio.Future[ResultT]] = []
        self.task: asyncio.Task[None] | None = None

    def submit(self, request: RequestT, future: asyncio.Future[ResultT] | None = None) -> asyncio.Future[ResultT]:
        """Add `request` to the next batch, and return the future that receives its result."""
        future = future or self.loop.create_future()
        self.pending_requests.append(request)
        self.pending_futures.append(future)
        if self.task is None:
            self.task = self.loop.create_task(self._process_pending_requests())
        return future

    async def _process_pending_requests(self) -> None:
        while self.pending_requests:
            await asyncio.sleep(0)  # Requests that the server has read but not yet started can join this batch.
            requests = self.pending_requests
            futures = self.pending_futures
            self.pending_requests = []
            self.pending_futures = []
            try:
                for request, future, result in zip(requests, futures, await self.handle_batch(requests), strict=True):
                    if result is None and self.fallback:
                        self.fallback.submit(request, future)
                    elif not future.done():
                        future.set_result(result)  # type: ignore[arg-type]
            except Exception as error:
                for future in futures:
                    if not future.done():
                        future.set_exception(error)
            if self.batch_delay_seconds and self.pending_requests:
                await asyncio.sleep(self.batch_delay_seconds)
        self.task = None
