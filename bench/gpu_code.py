"""Listing the GPU targets of the real 1 GB rocBLAS 6.4, beside `llvm-objdump --offloading`."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import DOCTOR, Job, measure, ratio_goal, real_package

LIBRARY = "/usr/lib/x86_64-linux-gnu/librocblas.so.4"


def listing(root: Path) -> Job:
    check = [DOCTOR, "check", LIBRARY, "--root", str(root), "--gfx", "gfx1030"]
    # Without the library's dependencies the verdict is "could not tell".
    return Job([*check, "--only", "code", "--json"], statuses=(0, 3))


def main() -> int:
    root = real_package("sid", "librocblas4", "6.4")
    # Both read this one file. Where its dependencies are there too, the doctor also resolves them.
    with tempfile.TemporaryDirectory(dir=root.parent) as alone:
        library = Path(f"{alone}{LIBRARY}")
        library.parent.mkdir(parents=True)
        library.hardlink_to(Path(f"{root}{LIBRARY}").resolve())
        ours = listing(Path(alone))
        report = json.loads(subprocess.run(ours.words, stdout=subprocess.PIPE).stdout)
        listed = report["facts"]["gpu_code"][0]["targets"]

        # The peer cannot list without writing each code object beside its input.
        peer = Job(["llvm-objdump-22", "--offloading", str(library)], folder=alone)
        extracted = set(re.findall(r"amdhsa--(gfx\S+)", subprocess.check_output(peer.words, text=True)))
        if set(listed.split()) != extracted:
            raise SystemExit(f"the doctor lists {listed}, and llvm-objdump {sorted(extracted)}")
        our_time, with_dependencies, peer_time = measure(ours, listing(root), peer, runs=5)

    print(f"with its whole load set: {peer_time.seconds / with_dependencies.seconds:.0f} times faster")
    return 0 if ratio_goal("targets of a 1 GB library", our_time, "llvm-objdump", peer_time, 1 / 200) else 1


if __name__ == "__main__":
    sys.exit(main())
