"""A process that saves revisions, and prints each one that the store acknowledged.

Revision n holds the files of `files_of(n)`, whoever wrote it, so a half-written one would show.
"""

import os
import signal
import sys
import time

from sqlalchemy import Engine, event

from onbar.store import Store


def files_of(revision):
    return {"count": str(revision), "a.js": f"{revision} " * 20_000, "b.js": f"{-revision} " * 20_000}


def save_next(flow):
    return flow.edit(lambda files: files_of(int(files.get("count", 0)) + 1)).revision


def die_after_next_insert():
    @event.listens_for(Engine, "after_cursor_execute")
    def die(connection, cursor, statement, *_):
        if statement.startswith("INSERT"):
            os.kill(os.getpid(), signal.SIGKILL)


def main(location, saves, ending):
    with Store(location) as store:
        flow = store.flow("shared", create=True)
        for number in range(int(saves)):
            if ending == "die" and number == int(saves) - 1:
                die_after_next_insert()
            print(save_next(flow), flush=True)
            # SQLite's lock is not fair: without a pause, the other writers could wait for long.
            time.sleep(0.005)


if __name__ == "__main__":
    main(*sys.argv[1:])
