"""usage: type_into.py SHELL... < CASES

Each case is `TYPED | WANTED`. It types `rocm-doctor TYPED`, a tab and a newline into an interactive shell,
where a stand-in for the doctor notes the arguments that it gets.
"""

import os
import pty
import select
import shlex
import sys
import time
from pathlib import Path

STAND_IN = '#!/bin/sh\nprintf "%s\\n" "$@" >"$HOME/.part" && mv "$HOME/.part" "$HOME/.arguments"\n'


def start_shell(words: list[str]) -> int:
    home = Path.cwd()
    stand_in = home / ".bin/rocm-doctor"
    stand_in.parent.mkdir()
    stand_in.write_text(STAND_IN)
    stand_in.chmod(0o755)
    environment = {"HOME": str(home), "PATH": f"{stand_in.parent}:/usr/bin:/bin", "TERM": "vt100",
                   "XDG_DATA_DIRS": os.environ.get("XDG_DATA_DIRS", "")}
    process, terminal = pty.fork()
    if process == 0:
        os.execvpe(words[0], words, environment)
    return terminal


def arguments_after_tab(terminal: int, typed: str) -> list[str]:
    noted = Path(".arguments")
    os.write(terminal, f"rocm-doctor {typed}\t\n".encode())
    screen = b""
    deadline = time.monotonic() + 60
    while not noted.exists():
        if time.monotonic() > deadline:
            sys.exit(f"no answer to {typed!r}: {screen!r}")
        if select.select([terminal], [], [], 0.01)[0]:
            screen += os.read(terminal, 4096)
    arguments = noted.read_text().splitlines()
    noted.unlink()
    return arguments


def main() -> None:
    terminal = start_shell(sys.argv[1:])
    wrong = []
    for case in sys.stdin:
        typed, wanted = (part.strip() for part in case.split("|"))
        # Shells differ in whether a folder keeps its slash.
        got = [argument.rstrip("/") for argument in arguments_after_tab(terminal, typed)]
        if got != shlex.split(wanted):
            wrong.append(f"{typed!r} became {shlex.join(got)!r}, not {wanted!r}")
    os.close(terminal)
    sys.exit("\n".join(wrong) or 0)


if __name__ == "__main__":
    main()
