"""Runs the commands of a page of the manual as they are written."""

import os
import re
import signal
import subprocess
from contextlib import suppress

from federation_rig import free_port, program


def run_commands(text, folder):
    """Runs every `sh` block in one shell. Gives what was printed, and each command that failed with its status."""
    commands = "\n".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).replace("8443", str(free_port()))
    script = f"""trap 'echo "$? $BASH_COMMAND" >> "$FAILED"' ERR\n{commands}"""
    printed, failed = folder / "printed.txt", folder / "failed.txt"
    failed.touch()
    environment = {"PATH": f"{program('debug').parent}{os.pathsep}{os.environ['PATH']}", "FAILED": str(failed)}
    with printed.open("w") as out:
        command = ["bash", "-uo", "pipefail", "-c", script]
        shell = subprocess.Popen(command, cwd=folder, env=environment, stdout=out, start_new_session=True)
    try:
        shell.wait(timeout=240)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
    return printed.read_text(), failed.read_text().splitlines()
