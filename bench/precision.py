"""What narrow arithmetic costs trained models on held-out rows."""

from common import run_script
from results import table


def main(runner: str) -> None:
    table(
        "Held-out measures, and the greatest change in an output over the outputs' deviation.",
        ["Model", "Measure", "`float`", "`bfloat16`", "Change", "`int8`", "Change"],
        (line.split("|") for line in run_script(runner, "precision.q").splitlines()),
    )
