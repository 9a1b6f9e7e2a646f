"""`compare` on a large fleet: ten times the reports may take twelve times as long."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import DOCTOR, Job, measure, memory_goal, ratio_goal

ONE_ODD_NODE_IN = 50


def report_of_a_node() -> str:
    simulator = str(Path(DOCTOR).with_name("rocm-sim"))
    check = [DOCTOR, "--json", "--level", "quick", "--label", "NODE"]
    return subprocess.check_output([simulator, "gfx90ax8", "--", *check], text=True)


def write_fleet(folder: Path, report: str, nodes: int) -> Path:
    """Each odd node is odd in a way of its own, so that the groups grow with the fleet."""
    kernel = json.loads(report)["facts"]["system"][0]["kernel"]
    folder.mkdir()
    for node in range(nodes):
        text = report if node % ONE_ODD_NODE_IN else report.replace(kernel, f"{kernel}.{node}")
        (folder / f"{node}.json").write_text(text.replace("NODE", f"node{node}"))
    return folder


def main() -> int:
    report = report_of_a_node()
    print(f"each report is of eight simulated GPUs, and has {len(report)} characters")
    with tempfile.TemporaryDirectory() as scratch:
        fleets = [write_fleet(Path(scratch, str(nodes)), report, nodes) for nodes in (1_000, 10_000)]
        small, large = measure(*(Job([DOCTOR, "compare", str(one)], statuses=(1,)) for one in fleets), runs=3)
    in_time = ratio_goal("10,000 reports", large, "1,000 reports", small, 12)
    return 0 if memory_goal("10,000 reports", large, 500) and in_time else 1


if __name__ == "__main__":
    sys.exit(main())
