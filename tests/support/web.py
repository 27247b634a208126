"""The web app on a loopback port, in a thread."""

import asyncio
import threading
from contextlib import contextmanager, suppress
from queue import Queue

from citedesk.web.app import create_app, serve


@contextmanager
def running(workspace, port=0, *, warm=False, **options):
    app, ready, loop = create_app(workspace, **options), Queue(), asyncio.new_event_loop()
    if warm:
        app.warm_up()
    task = loop.create_task(serve(app, "127.0.0.1", port, ready.put))

    def run():
        with suppress(asyncio.CancelledError):
            loop.run_until_complete(task)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        yield ready.get(timeout=30)
    finally:
        loop.call_soon_threadsafe(task.cancel)
        thread.join()
        loop.close()
