"""Ctrl+C during `onbar agent`."""

import subprocess
import sys

# Another writer takes the lock as the turn begins, so a thread of the turn waits for it.
COMMAND = """
import os, signal, sqlite3, sys, threading
from onbar.cli.app import main
from onbar.tools.agent.conversation import Conversation

begin, other = Conversation.begin, sqlite3.connect(sys.argv[1], check_same_thread=False)

def begin_and_lock(self):
    earlier = begin(self)
    other.execute("BEGIN IMMEDIATE")
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    return earlier

Conversation.begin = begin_and_lock
signal.signal(signal.SIGINT, signal.default_int_handler)
main(["agent", "Write it", "--model", "test", "--store", sys.argv[1]])
"""


def test_ctrl_c_ends_a_turn_that_waits_for_the_store(tmp_path):
    command = [sys.executable, "-c", COMMAND, tmp_path / "s.db"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=50)
    assert done.returncode == 130, done.stderr
    assert "Traceback" not in done.stderr
