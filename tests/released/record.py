"""Record what a release stores and promises: python -m tests.released.record VERSION

The labels in it are model-labelled: a script rates the step "oops" as wrong.
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path

from tests.support.instance import Instance
from tests.support.scripted import label_all
from tests.support.team import Script
from tests.support.tiny_model import build_tiny_model

POOL = [
    {
        "problem": f"What is ${number} + 1$?",
        "reference_answer": str(number + 1),
        "steps": [step, f"\\boxed{{{answer}}}"],
    }
    for number in range(12)
    for step, answer in (("Add one.", number + 1), ("oops", number))
]


def record(folder, home):
    build_tiny_model(home / "base", hidden_size=16, intermediate_size=16, num_hidden_layers=1)
    (home / "pool.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in POOL))
    with Instance(home) as instance:
        instance.run("project", "create", "math", "base_model=base")
        instance.run("import", "math", "pool.jsonl")
        instance.run("batch", "math", "--size", 10, "--seed", 0)
        instance.serve("--no-worker")
        script = Script(instance, instance.run("user", "token", "admin"))
        label_all(script, lambda step: -1 if step == "oops" else 1)
        instance.run("round", "math", "--size", 4, "--seed", 0)
        script.post("/api/v1/projects/math/next")

        folder.mkdir()
        instance.run("backup", folder / "backup.zip")
        outputs = {
            "status": json.loads(instance.run("status", "math", "--json")),
            "prm800k": instance.run("export", "math"),
            "scores": [
                json.loads(line)["score"]
                for line in instance.run("export", "math", "--format", "solutions").splitlines()
            ],
        }
        schema = script.session.get(
            f"{instance.url}/api/v1/schema", headers={"Accept": "application/json"}
        ).content
    for name, content in (("outputs", json.dumps(outputs).encode()), ("openapi", schema)):
        (folder / f"{name}.json.gz").write_bytes(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(__file__).parent / sys.argv[1], Path(scratch))
