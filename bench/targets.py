"""The cost of a large venv: ten times the files may take ten times as long, and no more."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import DOCTOR, Job, measure, ratio_goal, real_package

FILES_IN_A_FOLDER = 25
FOLDERS_IN_A_PACKAGE = 8


def make_venv(top: Path, files: int, hip: Path) -> Path:
    """Packages of 200 files, each with one compiled module, and one more whose module links the real HIP."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", str(top)], check=True)
    site = next(top.glob("lib/python*/site-packages"))
    compile_module = ["cc", "-shared", "-x", "c", os.devnull, "-x", "none", "-o"]
    subprocess.run([*compile_module, str(top / "plain.so")], check=True)
    links_hip = ["-Wl,--no-as-needed", str(hip), f"-Wl,-rpath,{hip.parent}"]
    subprocess.run([*compile_module, str(site / "on_hip.so"), *links_hip], check=True)
    for number in range(files // (FILES_IN_A_FOLDER * FOLDERS_IN_A_PACKAGE)):
        package = site / f"package{number}"
        (site / f"package{number}-1.0.dist-info").mkdir()
        for part in range(FOLDERS_IN_A_PACKAGE):
            folder = package / f"part{part // 2}" / f"piece{part % 2}"
            folder.mkdir(parents=True)
            for name in range(FILES_IN_A_FOLDER):
                os.close(os.open(folder / f"module{name}.py", os.O_CREAT | os.O_WRONLY))
        os.link(top / "plain.so", package / "_C.so")
    return top


def main() -> int:
    hip = real_package("conda-forge", "hip-runtime-amd", "6.3.3") / "lib/libamdhip64.so.6"
    with tempfile.TemporaryDirectory() as scratch:
        venvs = [make_venv(Path(scratch, str(files)), files, hip) for files in (30_000, 300_000)]
        # Status 0 needs the one module that links HIP to be found, and the search to be complete.
        usual, large = measure(*(Job([DOCTOR, str(venv), "--gfx", "gfx1100"]) for venv in venvs))
    return 0 if ratio_goal("a venv of 300,000 files", large, "one of 30,000", usual, 10) else 1


if __name__ == "__main__":
    sys.exit(main())
