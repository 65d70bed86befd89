"""Writes the exports in hospitals/: simulated patients of three hospitals, and the daily dose of a made-up drug.

All doses follow one law. Each hospital has its own kind of patients, and exports them in its own way.
"""

import csv
import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

POUNDS_PER_KILOGRAM = 2.20462
MICROMOLES_PER_LITRE = 88.42  # in 1 mg/dL of creatinine

Cells = dict[str, object]


@dataclass
class Patient:
    number: int
    age: int
    is_female: bool
    weight: float  # kg
    creatinine: float  # mg/dL
    smokes: bool
    dose: int  # mg


def patient(draw: random.Random, number: int, usual_age: float) -> Patient:
    """The dose follows the kidneys' clearance up to a ceiling, and smokers need more."""
    age, is_female, smokes = (
        round(min(95, max(19, draw.gauss(usual_age, 14)))),
        draw.random() < 0.5,
        draw.random() < 0.3,
    )
    weight = min(150, max(42, draw.gauss(70 if is_female else 84, 14)))
    creatinine = draw.lognormvariate(0.004 * (age - 50), 0.3)
    clearance = (140 - age) * weight / (72 * creatinine) * (0.85 if is_female else 1)
    dose = (20 + 160 / (1 + math.exp((75 - clearance) / 18))) * (1.35 if smokes else 1)
    return Patient(number, age, is_female, weight, creatinine, smokes, round(dose * draw.lognormvariate(0, 0.06)))


def north(it: Patient) -> Cells:
    """Pounds, codes for the sex, and 999 for a weight that is not known."""
    return {
        "mrn": it.number,
        "age": it.age,
        "gender": 2 if it.is_female else 1,
        "weight_lb": 999 if it.number % 17 == 0 else round(it.weight * POUNDS_PER_KILOGRAM),
        "creatinine": f"{it.creatinine:.2f}",
        "smoker": int(it.smokes),
        "dose": it.dose,
    }


def south(it: Patient) -> Cells:
    return {
        "patient_id": f"S{it.number}",
        "age": it.age,
        "sex": "female" if it.is_female else "male",
        "weight": f"{it.weight:.1f}",
        "creatinine": f"{it.creatinine:.2f}",
        "smoker": "yes" if it.smokes else "no",
        "dose": it.dose,
    }


def west(it: Patient) -> Cells:
    """Decimal commas, and creatinine in µmol/L."""
    return {
        "Case": it.number,
        "Age": it.age,
        "Sex": "F" if it.is_female else "M",
        "Weight": f"{it.weight:.1f}".replace(".", ","),
        "Creatinine": round(it.creatinine * MICROMOLES_PER_LITRE),
        "Smoker": "Y" if it.smokes else "N",
        "Dose": it.dose,
    }


# The file, its rows, the usual age, how a patient is exported, and the separator.
EXPORTS: list[tuple[str, int, float, Callable[[Patient], Cells], str]] = [
    ("north.csv", 60, 62, north, ","),
    ("north-later.csv", 150, 62, north, ","),
    ("south.csv", 400, 55, south, ","),
    ("west.csv", 300, 70, west, ";"),
]


def main() -> None:
    draw = random.Random(1)
    numbers = iter(draw.sample(range(100_000, 1_000_000), 1_000))
    for name, count, usual_age, export, separator in EXPORTS:
        rows = [export(patient(draw, next(numbers), usual_age)) for _ in range(count)]
        with (Path(__file__).with_name("hospitals") / name).open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), delimiter=separator, lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)


if __name__ == "__main__":
    main()
