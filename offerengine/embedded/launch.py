"""The wrapper through which supervisor starts each service: `launch.py DIRECTORY USER PROGRAM ARGUMENT...`.

It terminates the orphans of a killed instance, changes to the service's directory, drops root privileges and executes
the program. Changing directory first lets the service use a data directory whose parents its user cannot traverse.
"""

import contextlib
import os
import pwd
import signal
import sys
import time
from pathlib import Path

import psutil


def main(directory: Path, user: str, command: list[str]) -> None:
    terminate_orphans(directory)
    directory.with_suffix(".pid").write_text(str(os.getpid()))
    os.chdir(directory)
    account = pwd.getpwnam(user) if user else None
    if account:
        os.setgroups([])
        os.setgid(account.pw_gid)
        os.setuid(account.pw_uid)
    os.execv(command[0], command)


def terminate_orphans(directory: Path) -> None:
    """Stop the remaining processes of the service in `directory`, and remove its PID file."""
    for signal_number, timeout_seconds in ((signal.SIGINT, 8), (signal.SIGKILL, 2)):
        for process in find_orphans(directory):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.send_signal(signal_number)
        deadline = time.monotonic() + timeout_seconds
        while find_orphans(directory) and time.monotonic() < deadline:
            time.sleep(0.05)
    directory.with_suffix(".pid").unlink(missing_ok=True)


def find_orphans(directory: Path) -> list[psutil.Process]:
    """Return the processes in the recorded process group that run in `directory`. PIDs alone can be reused."""
    try:
        group_id = int(directory.with_suffix(".pid").read_text())
    except FileNotFoundError, ValueError:
        return []
    orphans = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if os.getpgid(process.pid) == group_id and process.cwd() == str(directory):
                orphans.append(process)
    return orphans


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:])
