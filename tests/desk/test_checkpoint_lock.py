"""Work that is cut off between a checkpoint's write and its commit must not lock later runs out."""

import asyncio
import sqlite3
from contextlib import closing

from citedesk.desk.checkpoints import open_checkpoints


def test_an_unfinished_write_is_let_go_even_if_its_cursor_lives_on(tmp_path):
    async def cut_off():
        async with open_checkpoints(tmp_path, None) as saver:
            write = "INSERT INTO checkpoints (thread_id, checkpoint_id) VALUES (?, 'first')"
            cursor = await saver.conn.cursor()
            await cursor.executemany(write, [("one",), ("two",)])
            return cursor, await saver.conn.execute("SELECT * FROM checkpoints")

    held_by_a_traceback = asyncio.run(cut_off())
    with closing(sqlite3.connect(tmp_path / "checkpoints.sqlite", timeout=0)) as other:
        assert other.execute("DELETE FROM checkpoints").rowcount == 0
    del held_by_a_traceback
