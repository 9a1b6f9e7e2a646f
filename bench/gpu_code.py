"""Listing the GPU targets of the real 1 GB rocBLAS 6.4, beside `llvm-objdump --offloading`."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import DOCTOR, Job, measure, ratio_goal, real_package

LIBRARY = "/usr/lib/x86_64-linux-gnu/librocblas.so.4"


def main() -> int:
    root = real_package("sid", "librocblas4", "6.4")
    reader = Job([str(Path(DOCTOR).with_name("bench-list-targets")), f"{root}{LIBRARY}"])
    listed = subprocess.check_output(reader.words, text=True).split()
    # This also resolves the library's load set, and judges the result.
    command = Job([DOCTOR, "check", LIBRARY, "--root", str(root), "--gfx", "gfx1030", "--only", "code"])

    # The peer cannot list without writing each code object beside its input, so it gets a link.
    with tempfile.TemporaryDirectory() as folder:
        link = Path(folder, "librocblas.so")
        link.symlink_to(f"{root}{LIBRARY}")
        peer = Job(["llvm-objdump-22", "--offloading", str(link)], folder=folder)
        extracted = set(re.findall(r"amdhsa--(gfx\S+)", subprocess.check_output(peer.words, text=True)))
        if set(listed) != extracted:
            raise SystemExit(f"the doctor lists {listed}, and llvm-objdump {sorted(extracted)}")
        listing, whole, by_peer = measure(reader, command, peer, runs=5)

    faster = by_peer.seconds / whole.seconds
    print(f"       all of `check --only code`: {whole.seconds * 1000:.1f} ms, {faster:.0f} times faster")
    return 0 if ratio_goal("targets of a 1 GB library", listing, "llvm-objdump", by_peer, 1 / 200) else 1


if __name__ == "__main__":
    sys.exit(main())
