"""Load sets and symbols of the real rocBLAS 6.4, beside `ldd -r` and `lddtree`."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import DOCTOR, Job, measure, memory_goal, ratio_goal, real_package

FOLDER = "/usr/lib/x86_64-linux-gnu"
LIBRARY = f"{FOLDER}/librocblas.so.4"


def ldd_job(root: Path, work: Path) -> Job:
    """The system's ldd, pointed at the root's own ld.so and libraries: the system's are too old."""
    script = Path("/usr/bin/ldd").read_text()
    script = re.sub(r"(?m)^RTLDLIST=.*", f"RTLDLIST={root}{FOLDER}/ld-linux-x86-64.so.2", script)
    script = script.replace("LD_TRACE_LOADED", f"LD_LIBRARY_PATH={root}{FOLDER} LD_TRACE_LOADED")
    (work / "ldd").write_text(script)
    return Job(["bash", str(work / "ldd"), "-r", f"{root}{LIBRARY}"])


def lddtree_job(root: Path, work: Path) -> Job:
    """lddtree needs an ld.so.conf, which the root lacks. So it gets a tree of links with one."""
    shutil.copytree(f"{root}{FOLDER}", f"{work}{FOLDER}", symlinks=True, copy_function=os.link)
    (work / "etc").mkdir()
    (work / "etc/ld.so.conf").write_text(f"{FOLDER}\n")
    return Job(["/usr/bin/python3", "/usr/bin/lddtree", "--root", str(work), LIBRARY])


def finds_everything(job: Job) -> Job:
    output = subprocess.check_output(job.words, text=True)
    if "libhsa-runtime64" not in output or re.search("not found|undefined symbol|so[.0-9]* => None", output):
        raise SystemExit(f"{job.words[1]} does not resolve everything:\n{output}")
    return job


def main() -> int:
    root = real_package("sid", "librocblas4", "6.4")
    check = [DOCTOR, "check", "--root", str(root), LIBRARY]
    with tempfile.TemporaryDirectory(dir=root.parent) as work:
        ldd, lddtree = (finds_everything(job(root, Path(work))) for job in (ldd_job, lddtree_job))
        libraries, by_ldd = measure(Job([*check, "--only", "libraries"]), ldd, runs=101)
        whole, by_lddtree = measure(Job([*check, "--gfx", "gfx1030", "--level", "static"]), lddtree)
    goals = [
        ratio_goal("load set and symbols of rocBLAS", libraries, "ldd -r", by_ldd, 1),
        ratio_goal("static diagnosis of rocBLAS with HIP", whole, "lddtree", by_lddtree, 1),
        memory_goal("static diagnosis of rocBLAS with HIP", whole, 64),
    ]
    return 0 if all(goals) else 1


if __name__ == "__main__":
    sys.exit(main())
