"""Listing the GPU targets of the real 1 GB rocBLAS 6.4, beside `llvm-objdump --offloading`."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import DOCTOR, Job, measure, ratio_goal, real_package

LIBRARY = "/usr/lib/x86_64-linux-gnu/librocblas.so.4"


def main() -> int:
    root = real_package("sid", "librocblas4", "6.4")
    check = [DOCTOR, "check", LIBRARY, "--root", str(root), "--gfx", "gfx1030"]
    ours = Job([*check, "--only", "code", "--json"])
    listed = json.loads(subprocess.check_output(ours.words))["facts"]["gpu_code"][0]["targets"].split()

    # The peer cannot list without writing each code object beside its input, so it gets a link.
    with tempfile.TemporaryDirectory() as folder:
        link = Path(folder, "librocblas.so")
        link.symlink_to(f"{root}{LIBRARY}")
        peer = Job(["llvm-objdump-22", "--offloading", str(link)], folder=folder)
        extracted = set(re.findall(r"amdhsa--(gfx\S+)", subprocess.check_output(peer.words, text=True)))
        if set(listed) != extracted:
            raise SystemExit(f"the doctor lists {listed}, and llvm-objdump {sorted(extracted)}")
        our_time, peer_time = measure(ours, peer, runs=3)

    subject = "targets of a 1 GB library, the doctor's whole run"
    return 0 if ratio_goal(subject, our_time, "llvm-objdump", peer_time, 1 / 200) else 1


if __name__ == "__main__":
    sys.exit(main())
