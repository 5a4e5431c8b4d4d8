"""Speed and memory, as ratios from one run. Run each with `python -m benchmarks.NAME`."""
