"""Time `stepmark evaluate --samples` on a made-up file of the paper's size, and take its peak memory.

python -m benchmarks.best_of_n
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import msgspec

from activelearn.metrics import solution_score

STEPS = 8
STEP = r"Expanding the square gives $x^2 + 6x + 9$, and so the sum of the two roots is $-\frac{b}{a}$."
WRONG_ANSWERS = ["{}", "-{}.5", r"\frac{{{}}}{{7}}", r"{}\sqrt{{3}}", "x^2 + {}x", "({}, 2)"]
SUBJECTS = ["Algebra", "Geometry", "Number Theory", "Precalculus"]


def scored_steps(generator: random.Random, correct: bool) -> dict[str, object]:
    wrong = [generator.betavariate(1, 12 if correct else 5) for _ in range(STEPS)]
    steps = [(chance, (1 - chance) * 0.1, (1 - chance) * 0.9) for chance in wrong]
    probabilities = [dict(zip(("-1", "0", "1"), step, strict=True)) for step in steps]
    return {
        "rating_probs": msgspec.Raw(msgspec.json.encode(probabilities)),
        "prm_score": solution_score(steps),
    }


def samples(problems: int, size: int) -> Iterator[dict[str, object]]:
    generator = random.Random(0)
    scored = {correct: [scored_steps(generator, correct) for _ in range(20_000)] for correct in (True, False)}
    for number in range(problems):
        pass_rate = generator.betavariate(0.6, 0.6)
        problem = {
            "problem": f"Problem {number}. {STEP}",
            "subject": SUBJECTS[number % 4],
            "level": number % 5,
        }
        for _ in range(size):
            correct = generator.random() < pass_rate
            wrong = generator.choice(WRONG_ANSWERS).format(number + int(generator.paretovariate(0.8)))
            yield (
                problem
                | generator.choice(scored[correct])
                | {
                    "answer": generator.choice(["0.25", r"\frac14"]) if correct else wrong,
                    "is_correct": correct,
                    "steps": [STEP] * STEPS,
                    "orm_score": generator.betavariate(3 if correct else 2, 2),
                }
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=500)
    parser.add_argument("--samples", type=int, default=1860, help="for each problem")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "samples.jsonl")
        with path.open("wb") as file:
            file.writelines(
                msgspec.json.encode(one) + b"\n" for one in samples(options.problems, options.samples)
            )
        print(f"{options.problems} problems x {options.samples} samples, {path.stat().st_size / 1e9:.1f} GB")
        command = [sys.executable, "-m", "labeler", "evaluate", "--samples", str(path), "--json"]
        started = time.perf_counter()
        output = subprocess.check_output(command, env=os.environ | {"STEPMARK_HOME": folder})
        wall = time.perf_counter() - started
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"{wall:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} CPU s, {megabytes:.0f} MB at the peak")
    for method, curve in json.loads(output)["best_of_n"].items():
        print(f"{method:20}{curve[str(options.samples)]:.3f}")


if __name__ == "__main__":
    main()
