"""Clients query a hub while its sites, and the hub itself, are killed and restarted at random. Linux only.

    cargo build --release
    python benchmarks/federation_soak.py

Every reply is held against `predict --model` on the sites that it names. So that a leak has time to show, one site is
never killed, and the hub only in the first half. The exit status is 1 if a reply is wrong, if memory grows, or
if sites take over 10 s to come back.
"""

import argparse
import contextlib
import http.client
import random
import statistics
import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from federation_rig import Caller, Rig, megabytes, program, read_csv, simulated_rows, wait_until

DEADLINE = 3
HANG = DEADLINE + 5
QUERIES = simulated_rows(200, centre=0, seed=100)
OUTPUTS = ["prediction", "lower", "upper"]


@dataclass
class Experience:
    """What one client saw."""

    outcomes: Counter[str] = field(default_factory=Counter)
    slowest: float = 0
    # By the sites that answered: each row's number in QUERIES, and its outputs.
    replies: dict[tuple[str, ...], set[tuple[int, tuple[float, ...]]]] = field(default_factory=lambda: defaultdict(set))


def client(rig: Rig, seed: int, until: float, pause: float) -> Experience:
    draw, caller, seen = random.Random(seed), Caller(rig, timeout=HANG), Experience()
    while time.monotonic() < until:
        time.sleep(draw.uniform(0, 2 * pause))
        numbers = draw.sample(range(len(QUERIES)), draw.choice([1, 1, 1, 5, 40]))
        body = {"rows": [QUERIES[number] for number in numbers], "parameters": {"deadline": DEADLINE}}
        start = time.monotonic()
        try:
            status, response = caller.call("/v1/predict", body)
        except (OSError, http.client.HTTPException) as error:
            seen.outcomes["hung" if isinstance(error, TimeoutError) else "hub down"] += 1
            continue
        seen.slowest = max(seen.slowest, time.monotonic() - start)
        if status != 200:
            seen.outcomes[f"status {status}"] += 1
            continue
        seen.outcomes["some sites" if response["absent"] else "all sites"] += 1
        outputs = [tuple(row[name] for name in OUTPUTS) for row in response["predictions"]]
        seen.replies[tuple(response["answered"])].update(zip(numbers, outputs, strict=True))
    return seen


def restart(rig: Rig, victim: str, sites: list[str], draw: random.Random) -> float:
    """Returns the seconds from the new process's start until every site answers again."""
    process = rig.processes[victim]
    draw.choice([process.kill, process.kill, process.terminate])()
    process.wait(timeout=30)
    time.sleep(draw.uniform(0, 4))
    start, caller = time.monotonic(), Caller(rig, timeout=HANG)
    if victim == "hub":
        rig.start_hub()
    else:
        rig.start_site(victim)

    def all_answer() -> bool:
        with contextlib.suppress(OSError, http.client.HTTPException):
            return caller.call("/v1/predict", {"rows": QUERIES[:1], "parameters": {"quorum": len(sites)}})[0] == 200
        return False

    wait_until("every site answers", all_answer, patience=300)
    return time.monotonic() - start


def wrong_rows(rig: Rig, experiences: list[Experience]) -> tuple[int, int]:
    """How many distinct rows of replies differ from what the files give, and how many there are."""
    rig.write("queries.csv", QUERIES)
    wrong = total = 0
    for sites in {sites for seen in experiences for sites in seen.replies}:
        expected: list[tuple[float | None, ...]] = [(None,) * len(OUTPUTS)] * len(QUERIES)
        if sites:
            rows = read_csv(rig.predict_with_files("queries.csv", sites))
            expected = [tuple(float(row[name]) for name in OUTPUTS) for row in rows]
        replies = {reply for seen in experiences for reply in seen.replies[sites]}
        wrong += sum(outputs != expected[number] for number, outputs in replies)
        total += len(replies)
    return wrong, total


def is_flat(name: str, samples: list[float]) -> bool:
    """Compares the second quarter of the samples, after warming up, with the last."""
    quarter = max(1, len(samples) // 4)
    early, late = statistics.median(samples[quarter : 2 * quarter] or samples), statistics.median(samples[-quarter:])
    print(f"memory of {name}: {early:.1f} MB early, {late:.1f} MB late")
    return late <= 1.1 * early


def soak(rig: Rig, duration: float, clients: int, pause: float, seed: int) -> bool:
    rig.start_hub()
    sites, draw, until = rig.serve_simulated(10), random.Random(seed), time.monotonic() + duration
    recoveries: dict[str, list[float]] = {"hub": [], "site": []}
    memory: dict[str, list[float]] = {"hub": [], sites[0]: []}
    with ThreadPoolExecutor(clients) as pool:
        running = [pool.submit(client, rig, number, until, pause) for number in range(clients)]
        while (left := until - time.monotonic()) > 0:
            if left > duration / 2 and (draw.random() < 0.4 or not recoveries["hub"]):
                recoveries["hub"].append(restart(rig, "hub", sites, draw))
                memory["hub"].clear()
            else:
                recoveries["site"].append(restart(rig, draw.choice(sites[1:]), sites, draw))
            time.sleep(draw.uniform(0, 6))
            for name, samples in memory.items():
                samples.append(megabytes(rig.processes[name]))
    experiences = [future.result() for future in running]

    outcomes = sum((seen.outcomes for seen in experiences), Counter[str]())
    wrong, checked = wrong_rows(rig, experiences)
    print(f"{outcomes.total()} queries from {clients} clients in {duration:.0f} s: {dict(outcomes.most_common())}")
    print(f"wrong: {wrong} of {checked} distinct rows; slowest reply {max(s.slowest for s in experiences):.2f} s")
    for kind, times in recoveries.items():
        print(f"{len(times)} restarts of a {kind}: all sites answered again within {max(times, default=0):.2f} s")
    flat = [is_flat(name, samples) for name, samples in memory.items()]
    expected = outcomes.keys() <= {"all sites", "some sites", "hub down", "status 503"}
    return checked > 0 and wrong == 0 and expected and all(flat) and max(recoveries["hub"] + recoveries["site"]) <= 10


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--duration", type=float, default=300, help="in seconds")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--pause", type=float, default=0.5, help="a client's mean pause between queries, in seconds")
    parser.add_argument("--seed", type=int, default=0)
    with tempfile.TemporaryDirectory() as folder, Rig(program("release"), Path(folder)) as rig:
        return 0 if soak(rig, **vars(parser.parse_args())) else 1


if __name__ == "__main__":
    sys.exit(main())
