"""How the recordings beside it were made, and the journal of `learn` in format-2. `format-2/make.py` runs it.

Never run it here again; copy it for a new protocol. The credentials in the recordings belong to hubs that are gone.
"""

import json
import runpy
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
SAMPLES = HERE.parent / "format-2"
sys.path.append(str(HERE.parents[4] / "benchmarks"))
from federation_rig import Rig  # noqa: E402

Relay = runpy.run_path(str(HERE.parent / "protocol-1/record.py"))["Relay"]
PROGRAM = Path(sys.argv[1]).resolve()
ROWS = (SAMPLES / "queries.csv").read_text()
# Answered; answered with every option; a column is absent.
QUERIES = [
    (ROWS, ""),
    (ROWS, "--explain --rule d-ens --alpha 2 --level 0.5 --quorum 1 --deadline 60"),
    ("size,day,colour,code\n2.5,2024-03-01,red,250.1\n", ""),
]


def learn(rig: Rig, target: str) -> None:
    """A member's rows, and a public table to ask about. A second name keeps the journal when `learn` removes it."""

    def row(number: int) -> dict[str, object]:
        size, colour = 1 + number % 17 / 4, ["red", "green", "mauve"][number % 3]
        cells = {"size": size, "gappy": number % 11, "day": "2024-05-01", "colour": colour, "code": "250.1"}
        return cells | {target: 5 + 2 * size if target == "y" else ["low", "middle", "high"][number % 17 // 6]}

    rig.write("member.csv", [row(number) for number in range(10)])
    rig.write("public.csv", [row(number) | {"day": "2024-06-01"} for number in range(50)])
    journal = rig.folder / "journal"
    journal.touch()
    (rig.folder / "member.model.answers").hardlink_to(journal)
    flags = f"--target {target} --categorical code --width 8 --queries public.csv --out member.model --hub {rig.url}"
    rig.run("learn", "member.csv", *flags.split())
    shutil.copy(journal, SAMPLES / f"{target}.answers")


def record(folder: Path, models: dict[str, str], target: str | None) -> dict[str, Any]:
    """Sites north and south join, and serve their `models`. Given its `target`, a member learns from them."""
    relay = Relay()
    threading.Thread(target=relay.serve_forever, daemon=True).start()
    with Rig(PROGRAM, folder, f"http://127.0.0.1:{relay.server_port}") as rig:

        def run(line: str) -> subprocess.CompletedProcess[str]:
            command = [PROGRAM, *line.split()]
            return subprocess.run(command, cwd=folder, env=rig.environment, capture_output=True, text=True)

        relay.hub_port = rig.port
        rig.start_hub()
        for site in ["north", "south"]:
            rig.join(site)
        for site, model in models.items():
            shutil.copy(SAMPLES / model, folder / f"{site}.model")
            rig.start_site(site)
            rig.wait_for_log(site, '"serving"')
        if target == "y":
            # For north it is a jump, and for south a doubt.
            for site in ["north", "south"]:
                run(f"site check --state {site} --model {SAMPLES / 'west.model'}")
        runs = []
        for rows, flags in QUERIES:
            (folder / "queries.csv").write_text(rows)
            done = run(f"predict queries.csv --hub {rig.url} {flags}")
            outcome = {"status": done.returncode, "stdout": done.stdout}
            runs.append({"rows": rows, "flags": flags, **outcome, "warns_of_units": "another unit" in done.stderr})
        if target:
            learn(rig, target)
        for name in [*models, "hub"]:
            rig.processes[name].terminate()
            rig.processes[name].wait()
    exchanges = [exchange for exchange in relay.exchanges if "response" in exchange]
    return {"model": f"format-2/{models['north']}", "runs": runs, "exchanges": exchanges}


if __name__ == "__main__":
    recordings = {
        "numbers": ({"north": "north.model"}, "y"),
        "classes": ({"north": "three-classes.model"}, "kind"),
        "units": ({"north": "north.model", "south": "west.model"}, None),
    }
    for name, (models, target) in recordings.items():
        with tempfile.TemporaryDirectory() as scratch:
            recording = record(Path(scratch), models, target)
        (HERE / f"{name}.json").write_text(json.dumps(recording, indent=1) + "\n")
