"""The cost of starting at all, beside rocminfo, which fails at once on a machine with no AMD GPU."""

import sys

from harness import DOCTOR, Job, measure, ratio_goal


def main() -> int:
    ours, peer = measure(Job([DOCTOR, "--version"]), Job(["rocminfo"], statuses=(0, 1)), runs=51)
    return 0 if ratio_goal("--version", ours, "rocminfo", peer, 1) else 1


if __name__ == "__main__":
    sys.exit(main())
