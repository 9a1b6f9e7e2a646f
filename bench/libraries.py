"""Load sets and symbols of the real rocBLAS 6.4, beside `ldd -r` and `lddtree`."""

import sys

from harness import DOCTOR, Job, measure, memory_goal, ratio_goal, real_package

FOLDER = "/usr/lib/x86_64-linux-gnu"
LIBRARY = f"{FOLDER}/librocblas.so.4"


def main() -> int:
    root = real_package("sid", "librocblas4", "6.4")
    check = [DOCTOR, "check", "--root", str(root), "--gfx", "gfx1030", LIBRARY]
    # ldd is a script that runs the system's ld.so, which is too old for these files. This is the work of
    # `ldd -r` with their own ld.so, and without the script's start-up.
    ldd = Job(
        [f"{root}{FOLDER}/ld-linux-x86-64.so.2", "--library-path", f"{root}{FOLDER}", f"{root}{LIBRARY}"],
        env={"LD_TRACE_LOADED_OBJECTS": "1", "LD_WARN": "yes", "LD_BIND_NOW": "yes"},
    )
    ours, peer = measure(Job([*check, "--only", "libraries"]), ldd, runs=21)
    whole, tree = measure(Job([*check, "--level", "quick"]), Job(["lddtree", "--root", str(root), LIBRARY]))
    goals = [
        ratio_goal("load set and symbols of rocBLAS", ours, "ldd -r", peer, 1),
        ratio_goal("static diagnosis of rocBLAS with HIP", whole, "lddtree", tree, 1),
        memory_goal("static diagnosis of rocBLAS with HIP", whole, 64),
    ]
    return 0 if all(goals) else 1


if __name__ == "__main__":
    sys.exit(main())
