"""How far a fresh host grows for each definition of amplifiers.py, at default limits.

It fails if one passes the bound of docs/security.md, or the eight imports take 300 MB.
"""

import argparse
import json
import subprocess
import sys

import harness
from amplifiers import AMPLIFIERS

TARGETS_MB = {"eight imports": 300}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=AMPLIFIERS, help="may be repeated; default all")
    rows, is_met = [], True
    for name in parser.parse_args().only or AMPLIFIERS:
        command = [sys.executable, harness.HERE / "amplifiers.py", name]
        found = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=600).stdout)
        most = TARGETS_MB.get(name, found["bound_mb"])
        is_met &= found["grown_mb"] < most
        figures = f"{found['cpu_seconds']:.1f}", f"{found['grown_mb']:,.0f}", f"{most:,.0f}"
        rows.append([name, found["status"], *figures, harness.verdict(found["grown_mb"] < most)])
    harness.print_table(["definition", "status", "host's CPU s", "grown MB", "bound MB", "within"], rows)
    sys.exit(not is_met)


if __name__ == "__main__":
    main()
