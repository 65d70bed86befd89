"""Times confero's training step and its 20 passes beside PyTorch and JAX, all on one core.

    cargo build --release -p confero-net --example speed
    python benchmarks/speed.py

Needs torch, jax and optax. The network is the thesis's: 12 inputs, 3 layers of 128, p = 0.1 and batches of 64.
A shared machine's speed drifts, so the three take turns for several rounds, and each figure is the best of them all.
"""

# ruff: noqa: E402  # the peers size their thread pools when they are imported, so the core is chosen first

import argparse
import json
import math
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

import jax
import optax
import torch

SIZES = [12, 128, 128, 128, 1]
BATCH, PASSES, P, RATE, DECAY = 64, 20, 0.1, 1e-4, 1e-5
STEPS, ROWS, BLOCK = 200, 6144, 512
NOISES = ["dropout", "dropconnect", "gaussian", "gaussian-weights"]
WORK = {"step": "a training step", "many_rows": "20 passes, per row of many", "one_row": "20 passes over one row"}


def microseconds(work: Callable[[], object], runs: int) -> float:
    best = math.inf
    for _ in range(runs):
        start = time.perf_counter()
        work()
        best = min(best, time.perf_counter() - start)
    return best * 1e6


def time_torch(noise: str) -> dict[str, float]:
    first, *later = layers = [torch.nn.Linear(fan_in, fan_out) for fan_in, fan_out in pairwise(SIZES)]
    adam = torch.optim.Adam(torch.nn.ModuleList(layers).parameters(), RATE, weight_decay=DECAY, fused=True)
    inputs, targets = torch.randn(STEPS * BATCH, SIZES[0]), torch.randn(STEPS * BATCH, 1)

    def disturb(values: torch.Tensor) -> torch.Tensor:
        if noise.startswith("drop"):
            return torch.dropout(values, P, True)
        return values * torch.empty_like(values).normal_(1, math.sqrt(P / (1 - P)))

    def run(rows: torch.Tensor) -> torch.Tensor:
        hidden: torch.Tensor = first(rows)
        for layer in later:
            if noise in ("dropout", "gaussian"):
                hidden = layer(disturb(hidden.relu()))
            else:
                hidden = torch.addmm(layer.bias, hidden.relu(), disturb(layer.weight).T)
        return hidden

    def epoch() -> None:
        for rows, wanted in zip(inputs.split(BATCH), targets.split(BATCH), strict=True):
            adam.zero_grad()
            torch.autograd.backward(torch.nn.functional.mse_loss(run(rows), wanted))
            adam.step()

    def sample(rows: int) -> None:
        with torch.inference_mode():
            for start in range(0, rows, BLOCK):
                block = inputs[start : min(start + BLOCK, rows)]
                torch.var_mean(torch.stack([run(block) for _ in range(PASSES)]), dim=0, correction=0)

    return {
        "step": microseconds(epoch, 3) / STEPS,
        "many_rows": microseconds(partial(sample, ROWS), 3) / ROWS,
        "one_row": microseconds(partial(sample, 1), 20),
    }


def time_jax() -> dict[str, float]:
    """Dropout, with a whole epoch or table compiled into one call. Sampling shares masks among rows, as we do."""
    key = jax.random.key(0)
    start = [
        (jax.random.normal(key, shape) / math.sqrt(shape[0]), jax.numpy.zeros(shape[1])) for shape in pairwise(SIZES)
    ]
    adam = optax.chain(optax.add_decayed_weights(DECAY), optax.adam(RATE))

    def masks(key: jax.Array, *shape: int) -> jax.Array:
        # A byte per unit is JAX's cheapest draw.
        return (jax.random.bits(key, (*shape, SIZES[1]), "uint8") >= round(256 * P)) / (1 - P)

    def run(layers: Any, rows: jax.Array, kept: jax.Array) -> jax.Array:
        for index, (weights, biases) in enumerate(layers):
            rows = (jax.nn.relu(rows) * kept[index - 1] if index else rows) @ weights + biases
        return rows

    def step(carried: Any, batch: Any) -> tuple[Any, None]:
        (layers, moments), (rows, wanted, key) = carried, batch
        kept = masks(key, len(SIZES) - 2, BATCH)
        gradient = jax.grad(lambda layers: ((run(layers, rows, kept) - wanted) ** 2).mean())(layers)
        change, moments = adam.update(gradient, moments, layers)
        return (optax.apply_updates(layers, change), moments), None

    def moments(layers: Any, kept: jax.Array, rows: jax.Array) -> tuple[jax.Array, jax.Array]:
        draws = jax.lax.map(partial(run, layers, rows), kept)
        return draws.mean(axis=0), draws.var(axis=0)

    epoch = jax.jit(partial(jax.lax.scan, step))
    sample = jax.jit(lambda layers, kept, blocks: jax.lax.map(partial(moments, layers, kept), blocks))
    inputs, targets = (jax.random.normal(key, (STEPS, BATCH, width)) for width in (SIZES[0], 1))
    state, batches = (start, adam.init(start)), (inputs, targets, jax.random.split(key, STEPS))
    kept, blocks = masks(key, PASSES, len(SIZES) - 2), jax.random.normal(key, (ROWS // BLOCK, BLOCK, SIZES[0]))
    return {
        "step": microseconds(lambda: epoch(state, batches)[0][0][0][0].block_until_ready(), 8) / STEPS,
        "many_rows": microseconds(lambda: sample(start, kept, blocks)[0].block_until_ready(), 8) / ROWS,
    }


def time_round(release: Path) -> Iterator[tuple[tuple[str, str, str], float]]:
    """Microseconds, by who did the work, under which noise, and the work."""
    times = {("JAX", "dropout"): time_jax()}
    ours = json.loads(subprocess.check_output([release / "examples" / "speed"]))
    for noise in NOISES:
        times |= {("confero", noise): ours[noise], ("PyTorch", noise): time_torch(noise)}
    for (who, noise), by_work in times.items():
        yield from (((who, noise, work), spent) for work, spent in by_work.items())


def print_table(best: dict[tuple[str, str, str], float], peer: str) -> None:
    print(f"| work | noise | confero, µs | {peer}, µs | ratio |\n|---|---|--:|--:|--:|")
    for (who, noise, work), spent in best.items():
        if who == peer:
            own = best["confero", noise, work]
            print(f"| {WORK[work]} | {noise} | {own:.1f} | {spent:.1f} | {spent / own:.1f}x |")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--release", type=Path, default=Path("target/release"), help="the folder of the build")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    release = options.release.resolve()
    torch.set_num_threads(1)
    best: dict[tuple[str, str, str], float] = {}
    for _ in range(options.rounds):
        for key, spent in time_round(release):
            best[key] = min(spent, best.get(key, math.inf))
    for peer in ["JAX", "PyTorch"]:
        print_table(best, peer)


if __name__ == "__main__":
    main()
