import signal
import subprocess
import sys

from onbar.store import Store
from tests.store import writer


def start_writer(location, saves, ending="finish"):
    command = [sys.executable, "-P", writer.__file__, location, str(saves), ending]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def test_writers_killed_in_mid_save_lose_nothing_acknowledged_and_leave_no_half(location):
    """Both race to create the store too. One is killed from outside, and one inside its transaction."""
    processes = killed, dying = start_writer(location, 10**6), start_writer(location, 10, "die")
    try:
        acknowledged = [int(killed.stdout.readline()) for _ in range(10)]
        with Store(location) as store:
            acknowledged += [writer.save_next(store.flow("shared")) for _ in range(5)]
    finally:
        killed.kill()
    for process in processes:
        with process:
            acknowledged += map(int, process.stdout)
    assert killed.returncode == dying.returncode == -signal.SIGKILL
    assert len(set(acknowledged)) == len(acknowledged) >= 10 + 5 + 9

    with Store(location) as store:
        flow = store.flow("shared")
        state = flow.state()
        # The kill from outside may fall between a commit and its acknowledgement.
        assert max(acknowledged) <= state.revision == state.changes <= len(acknowledged) + 1
        for revision in range(1, state.revision + 1):
            assert flow.draft(revision).files == writer.files_of(revision)
        assert flow.save({}, base_revision=state.revision).revision == state.revision + 1
