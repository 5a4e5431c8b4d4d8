"""How soon the labeling screen answers, in Chromium against a real server.

    python -m benchmarks.labeling_screen

Wall time runs from the key event to the end of the first frame that shows its effect. CPU time is all that
the page's main thread spent on the key, which a busy machine changes far less.
"""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from playwright.sync_api import Page, sync_playwright

TASKS = 40
STEPS = 12
LONG_STEPS = 100
LATENCY = 200
# Far quicker than anyone reads, so that fetching ahead has little time to hide in.
PAUSE_BETWEEN_KEYS = 100

# The change is in the document by a frame's callback, and a message posted there comes after its paint.
TIME_NEXT_KEY = """changes => {
  const shown = () => document.querySelector('[data-assignment]')?.dataset.assignment
    && document.querySelector('[aria-current=step]')?.textContent;
  const before = shown();
  window.painted = new Promise(resolve => addEventListener('keydown', ({ timeStamp }) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = () => resolve(performance.now() - timeStamp);
    const look = () => !changes || (shown() && shown() !== before)
      ? channel.port2.postMessage(null) : requestAnimationFrame(look);
    requestAnimationFrame(look);
  }, { once: true, capture: true }));
}"""

Timing = tuple[float, float]


def pool_row(number: int, steps: int) -> str:
    """No two formulas are alike, so none is served from the cache of another."""
    texts = [
        rf"Since $a_{{{step}}} = \frac{{{number}}}{{{step + 2}}}$, squaring both sides gives "
        rf"$$\sqrt{{x^2 + {number}x + {step}}} = \sum_{{k=1}}^{{{step + 1}}} \binom{{{number}}}{{k}} x^k.$$"
        for step in range(steps)
    ]
    return json.dumps({"problem": rf"Find $x$ if $\frac{{x}}{{{number}}} = {steps}$.", "steps": texts}) + "\n"


class Site:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.env = {name: value for name, value in os.environ.items() if not name.endswith("_URL")}
        self.env |= {"STEPMARK_HOME": str(home)}

    def run(self, *arguments: str) -> str:
        command = [sys.executable, "-m", "labeler", *arguments]
        return subprocess.run(command, env=self.env, check=True, capture_output=True, text=True).stdout

    def add_project(self, slug: str, tasks: int, steps: int, *settings: str) -> None:
        pool = self.home / f"{slug}.jsonl"
        pool.write_text("".join(pool_row(number, steps) for number in range(1, tasks + 1)))
        self.run("project", "create", slug, *settings)
        self.run("import", slug, str(pool), "--no-grade")
        self.run("batch", slug, "--size", str(tasks), "--strategy", "uniform")

    @contextmanager
    def serve(self) -> Iterator[str]:
        command = [sys.executable, "-m", "labeler", "serve", "--port", "0", "--no-worker"]
        with subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE, text=True) as server:
            try:
                addresses = (re.search(r"http://[\w.]+:\d+", line) for line in server.stdout or ())
                yield next(filter(None, addresses))[0]
            finally:
                server.terminate()


class Screen:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.devtools = page.context.new_cdp_session(page)
        self.devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
        self.devtools.send("Network.enable")

    def open(self, slug: str) -> None:
        self.page.goto(f"/projects/{slug}/label")
        self.page.wait_for_selector("[aria-current=step]")
        self.page.wait_for_load_state("networkidle")

    def add_latency(self, milliseconds: int) -> None:
        unlimited = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
        self.devtools.send("Network.emulateNetworkConditions", unlimited | {"latency": milliseconds})

    def cpu_time(self) -> float:
        metrics = self.devtools.send("Performance.getMetrics")["metrics"]
        return float(next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")) * 1000

    def time_key(self, key: str, *, changes: bool = True) -> Timing:
        self.page.wait_for_timeout(PAUSE_BETWEEN_KEYS)
        self.page.evaluate(TIME_NEXT_KEY, changes)
        before = self.cpu_time()
        self.page.keyboard.press(key)
        return self.page.evaluate("painted"), self.cpu_time() - before

    def time_submit(self) -> Timing:
        for key in "333331":
            self.page.wait_for_timeout(PAUSE_BETWEEN_KEYS)
            self.page.keyboard.press(key)
        return self.time_key("Enter")

    def script_kilobytes(self) -> float:
        addresses = self.page.evaluate("performance.getEntriesByType('resource').map(({ name }) => name)")
        scripts = [self.page.request.get(address).body() for address in addresses if address.endswith(".js")]
        return sum(len(gzip.compress(script)) for script in scripts) / 1000


def report(name: str, timings: list[Timing]) -> None:
    (wall_50, cpu_50), (wall_95, cpu_95) = np.percentile(timings, [50, 95], axis=0)
    print(f"| {name} | {wall_50:.1f} | {wall_95:.1f} | {cpu_50:.1f} | {cpu_95:.1f} |", flush=True)


def measure(screen: Screen) -> None:
    print("| Milliseconds | Wall, p50 | Wall, p95 | CPU, p50 | CPU, p95 |\n|---|---|---|---|---|")
    screen.open("revealed")
    report("A key that does nothing", [screen.time_key("9", changes=False) for _ in range(TASKS)])
    for slug, how in [("revealed", "one at a time"), ("shown", "all shown")]:
        screen.open(slug)
        report(f"A rating, {LONG_STEPS} steps, {how}", [screen.time_key("3") for _ in range(LONG_STEPS - 1)])
    screen.open("short")
    report("Submit to the next task", [screen.time_submit() for _ in range(TASKS)])
    screen.add_latency(LATENCY)
    report(f"The same, {LATENCY} ms of added latency", [screen.time_submit() for _ in range(TASKS)])
    print(
        f"\nJavaScript: {screen.script_kilobytes():.0f} KB gzipped. Load average: {os.getloadavg()[0]:.1f}."
    )


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="stepmark-") as home:
        site = Site(Path(home))
        site.add_project("revealed", 1, LONG_STEPS)
        site.add_project("shown", 1, LONG_STEPS, "show_all_steps=true")
        site.add_project("short", 2 * TASKS + 2, STEPS)
        link = urlsplit(site.run("user", "add", "timer", "--admin").strip()).path
        with site.serve() as address, sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(base_url=address)
            page.goto(link)
            page.wait_for_url(lambda url: "/sign-in" not in url)
            measure(Screen(page))


if __name__ == "__main__":
    main()
