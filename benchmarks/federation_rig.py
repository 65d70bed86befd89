"""A hub with TLS and its sites, as processes on loopback. The benchmark, the soak and the tests share it."""

from __future__ import annotations

import csv
import http.client
import io
import json
import math
import os
import random
import socket
import ssl
import subprocess
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
Row = Mapping[str, object]


def program(profile: str) -> Path:
    return Path(os.environ.get("CONFERO", ROOT / "target" / profile / "confero")).resolve()


def free_port() -> int:
    """Below the range of outgoing ports, so that nothing takes it while a hub restarts."""
    for port in random.SystemRandom().sample(range(30_000, 32_000), 100):
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
            return port
    raise OSError("no free port")


def wait_until(what: str, holds: Callable[[], object], patience: float = 60) -> None:
    give_up = time.monotonic() + patience
    while not holds():
        if time.monotonic() > give_up:
            raise TimeoutError(f"waited in vain until {what}")
        time.sleep(0.02)


def megabytes(process: subprocess.Popen[bytes], field: str = "VmRSS") -> float:
    """Resident memory, or its peak with `VmHWM`. Linux only."""
    status = dict(line.split(":", 1) for line in Path(f"/proc/{process.pid}/status").read_text().splitlines())
    return int(status[field].split()[0]) * 1024 / 1e6


def simulated_rows(count: int, centre: float, seed: int) -> list[dict[str, float | str]]:
    """Eight numbers, a level and the target y. Sites differ in where x0 lies."""
    draw = random.Random(seed)
    rows: list[dict[str, float | str]] = []
    for _ in range(count):
        x = [round(draw.gauss(centre if column == 0 else 0, 1), 4) for column in range(8)]
        soil, bonus = draw.choice([("clay", 0), ("loam", 1), ("sand", -1)])
        y = 20 + 3 * math.sin(x[0]) + x[1] * x[2] + x[3] + bonus + draw.gauss(0, 0.3)
        rows.append({**{f"x{column}": value for column, value in enumerate(x)}, "soil": soil, "y": round(y, 4)})
    return rows


class Rig:
    """Use as a context manager, which kills every process that it started."""

    def __init__(self, confero: Path, folder: Path, url: str | None = None) -> None:
        self.confero, self.folder, self.port = confero, folder, free_port()
        self.url = url or f"https://localhost:{self.port}"
        self.ca = folder / "hub" / "ca.pem"
        self.environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self.operate("init", "--url", self.url)
        self.token = self.environment["CONFERO_TOKEN"] = self.operate("token", "analyst")

    def __enter__(self) -> Rig:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes.values():
            process.kill()
            process.wait()

    def run(self, *arguments: str | Path) -> str:
        command = [self.confero, *arguments]
        done = subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True, text=True)
        if done.returncode != 0:
            raise RuntimeError(done.stdout + done.stderr)
        return done.stdout.strip()

    def operate(self, *arguments: str) -> str:
        return self.run("hub", *arguments, "--state", "hub")

    def start(self, name: str, *command: str | Path) -> None:
        with self.log(name).open("w") as log:
            self.processes[name] = subprocess.Popen(
                command, cwd=self.folder, env=self.environment, stdout=log, stderr=log
            )

    def log(self, name: str) -> Path:
        return self.folder / f"{name}.log"

    def wait_for_log(self, name: str, text: str) -> None:
        wait_until(f"{name} logs {text}", lambda: text in self.log(name).read_text() or self.processes[name].poll())
        if text not in self.log(name).read_text():
            raise RuntimeError(self.log(name).read_text())

    def start_hub(self, *flags: str) -> None:
        self.start("hub", self.confero, "hub", "serve", "--state", "hub", "--listen", f"127.0.0.1:{self.port}", *flags)
        self.wait_for_log("hub", "listening")

    def write(self, name: str, rows: Sequence[Row]) -> None:
        with (self.folder / name).open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)

    def train(
        self, site: str, rows: Sequence[Row], target: str = "y", epochs: int = 5, share: str = "protected"
    ) -> None:
        """The thesis's network, briefly: how long a model was trained does not change what its answers cost."""
        self.write(f"{site}.csv", rows)
        flags = ["--recipe", "thesis", "--epochs", str(epochs), "--share", share]
        self.run("train", f"{site}.csv", "--target", target, "--out", f"{site}.model", *flags)

    def join(self, site: str, *flags: str | Path) -> None:
        self.run("site", "join", self.operate("invite", site), "--state", site, *flags)

    def start_site(self, site: str) -> None:
        self.start(site, self.confero, "site", "serve", "--state", site, "--model", f"{site}.model")

    def serve(self, sites: Sequence[str], *join_flags: str | Path) -> None:
        for site in sites:
            self.join(site, *join_flags)
            self.start_site(site)
        for site in sites:
            self.wait_for_log(site, '"serving"')

    def serve_simulated(self, count: int) -> list[str]:
        sites = [f"site{number}" for number in range(count)]
        for number, site in enumerate(sites):
            self.train(site, simulated_rows(400, centre=number - (count - 1) / 2, seed=number))
        self.serve(sites)
        return sites

    def predict_with_files(self, queries: str, sites: Iterable[str], *flags: str) -> str:
        return self.run("predict", queries, *(f"--model={site}.model" for site in sites), *flags)

    def predict_with_hub(self, queries: str, *flags: str) -> str:
        return self.run("predict", queries, "--hub", self.url, "--ca", self.ca, *flags)


def read_csv(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(text)))


class Caller:
    """One kept connection to a rig's hub, which reopens after a fault."""

    def __init__(self, rig: Rig, timeout: float = 60) -> None:
        context = ssl.create_default_context(cafile=rig.ca)
        self.connection = http.client.HTTPSConnection("127.0.0.1", rig.port, context=context, timeout=timeout)
        self.headers = {"Authorization": f"Bearer {rig.token}"}

    def call(self, path: str, body: object = None) -> tuple[int, Any]:
        method, data = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        try:
            self.connection.request(method, path, data, self.headers)
            response = self.connection.getresponse()
            return response.status, json.loads(response.read() or "null")
        except (OSError, http.client.HTTPException):
            self.connection.close()
            raise
