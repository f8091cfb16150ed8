"""Stopping child processes, those that a killed parent left behind included."""

import time
from contextlib import suppress
from pathlib import Path

import psutil

STOP_TIMEOUT_SECONDS = 60.0


def stop(process: psutil.Process) -> None:
    """Ask a process to end and wait for it. Kill it if it takes too long."""
    with suppress(psutil.NoSuchProcess):
        process.terminate()
        deadline = time.monotonic() + STOP_TIMEOUT_SECONDS
        # Not `wait`: where nothing reaps orphans, as in many containers, a zombie stays for ever.
        while process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1:
            if time.monotonic() > deadline:
                process.kill()
                return
            time.sleep(0.05)


def stop_orphan(pid_file: Path, argument: str) -> None:
    """Stop the process in the pid file, if its command line has `argument`: the pid may have been reused."""
    with suppress(FileNotFoundError, ValueError, psutil.NoSuchProcess, psutil.AccessDenied):
        process = psutil.Process(int(pid_file.read_text()))
        if argument in process.cmdline():
            stop(process)
