"""Reading Debian 13's 117 MB TensileLibrary.dat, beside python3-msgpack unpacking it."""

import json
import subprocess
import sys

from harness import DOCTOR, Job, measure, memory_goal, ratio_goal, real_package

FOLDER = "usr/lib/x86_64-linux-gnu"
UNPACK = "import gc, msgpack, sys; gc.disable(); msgpack.unpackb(open(sys.argv[1], 'rb').read())"


def main() -> int:
    root = real_package("trixie", "librocblas0", "5.5.1")
    words = [DOCTOR, "check", f"/{FOLDER}/librocblas.so.0", "--root", str(root), "--gfx", "gfx1030"]
    words += ["--only", "tensile", "--json"]
    row = json.loads(subprocess.check_output(words))["facts"]["tensile_data"][0]
    if (row["file"], row["state"]) != ("TensileLibrary.dat", "ready"):
        raise SystemExit(f"the doctor did not read the file: {row}")

    data = root / FOLDER / "rocblas/2.47.0/library/TensileLibrary.dat"
    ours, peer = measure(Job(words), Job(["/usr/bin/python3", "-c", UNPACK, str(data)]), runs=5)
    subject = "TensileLibrary.dat, the doctor's whole run"
    met = [ratio_goal(subject, ours, "python3-msgpack", peer, 1 / 4), memory_goal(subject, ours, 32)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
