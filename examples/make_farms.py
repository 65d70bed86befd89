"""Writes farms.csv: simulated harvests of six farms, one field and season a row.

Every farm's crops follow the same law, but each farm has few rows, from its own corner of the weather. A farm on its
own therefore guesses badly in a season that is unusual for it, and usual for a neighbour.
"""

import csv
import math
import random
from pathlib import Path

# Name, rows, usual rain in mm and usual temperature in degrees Celsius.
FARMS = [
    ("Coast", 240, 620, 15.0),
    ("Delta", 160, 700, 18.0),
    ("Hills", 40, 560, 14.0),
    ("Lakeside", 60, 600, 17.0),
    ("Plains", 200, 450, 18.0),
    ("Valley", 40, 500, 17.0),
]
SHARE_OF_RAIN_HELD = {"clay": 1.15, "loam": 1.0, "sand": 0.75}


def expected_harvest(rain: float, temperature: float, nitrogen: float, soil: str) -> float:
    """Tonnes a hectare. Warmth raises the need for water, and nitrogen helps less and less."""
    water = rain * SHARE_OF_RAIN_HELD[soil] - 25 * (temperature - 16)
    growth = math.exp(-(((water - 580) / 260) ** 2) - ((temperature - 17) / 6) ** 2)
    return 2 + 9 * growth * (1 - math.exp(-nitrogen / 90))


def main() -> None:
    draw = random.Random(0)
    with Path(__file__).with_name("farms.csv").open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["farm", "rain", "temperature", "nitrogen", "soil", "harvest"])
        for farm, rows, usual_rain, usual_temperature in FARMS:
            for _ in range(rows):
                rain, temperature = round(draw.gauss(usual_rain, 110)), round(draw.gauss(usual_temperature, 2), 1)
                nitrogen, soil = draw.randint(20, 220), draw.choice(list(SHARE_OF_RAIN_HELD))
                harvest = expected_harvest(rain, temperature, nitrogen, soil) + draw.gauss(0, 0.25)
                writer.writerow([farm, rain, temperature, nitrogen, soil, round(harvest, 2)])


if __name__ == "__main__":
    main()
