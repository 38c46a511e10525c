"""A local sweep's worker process: pickled jobs on standard input, pickled results on standard output.

It is the host's own code, and trusted. Definitions run in the sandbox that it starts.
"""

import os
import pickle
import queue
import sys
import threading

from onbar.history.jobs import Job, run_job


def main() -> None:
    results = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    # Whatever a library prints must not end up among the results.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(jobs,), daemon=True).start()
    while True:
        pickle.dump(run_job(jobs.get()), results)
        results.flush()


def _listen(jobs: "queue.SimpleQueue[Job]") -> None:
    """Ends the process when the pipe closes, even in the middle of a job."""
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
