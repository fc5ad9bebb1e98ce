"""What a frame of the replay costs in Chromium, at 100 moves and at 10,000.

Run from the repository's root: python -m benchmarks.replay
"""

import shutil
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.timing import print_table
from tests.browser import _OFFLINE, DESKTOP
from tests.command import output_of

FRAMES = 120
BUDGET_MS = 1000 / 60
# Scrubbing jumps to and fro over the whole route, which is the most work that a frame can be.
RUN = """async ([frames, scrub]) => {
  const slider = document.querySelector("input"), times = [];
  if (!scrub) document.querySelector(".replay-play").click();
  while (times.length <= frames) {
    times.push(await new Promise(requestAnimationFrame));
    if (!scrub) continue;
    slider.value = (times.length * 0.618 % 1) * slider.max;
    slider.dispatchEvent(new Event("input"));
  }
  return times.slice(1).map((time, at) => time - times[at]);
}"""


def measure(browser, file, whole_map, scrub):
    """The main thread's CPU time a frame, and the intervals between frames, in milliseconds."""
    page = browser.new_page(viewport=DESKTOP)
    page.goto(file.as_uri())
    if whole_map:
        page.keyboard.press("0")
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy():
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    before = busy()
    intervals = page.evaluate(RUN, [FRAMES, scrub])
    cost = (busy() - before) * 1000 / FRAMES
    page.close()
    return cost, intervals


def main():
    rows = []
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=_OFFLINE)
        for moves, whole_map in ((100, True), (10_000, False), (10_000, True)):
            file = Path(folder, "trial.html")
            output_of("show", "--scenario", "wander", "--moves", moves, "-o", file)
            for action in ("play", "scrub"):
                cost, intervals = measure(browser, file, whole_map, action == "scrub")
                view, rate = "whole" if whole_map else "zoomed", 1000 / statistics.median(intervals)
                figures = f"{cost:.1f}", f"{cost / BUDGET_MS:.0%}", f"{rate:.0f}"
                rows.append([f"{moves:,}", view, action, *figures])
    header = ["Moves", "View", "Action", "CPU ms a frame", "Of a 60 Hz frame", "Frames a second"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
