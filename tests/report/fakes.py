"""Results with known rates, and ways to look at what is written from them."""

import csv
import os
import shutil
import subprocess
from html.parser import HTMLParser

import numpy as np
import pytest

from patchreid.evaluation.ranking import Evaluation
from patchreid.report.run import Entry, Results, Run

AWKWARD = ("<b>x", "a_b&c%", "=1+1", "$x^{$", "[a](b)|c", "Zoë 人")
PROBES = 200


def fake_results(name, rank1, trials=3, entries=(), title=None):
    """`rank1` is each method's rate in the first trial; each later trial adds a point."""
    given = {entry.name: entry for entry in entries}
    evaluations, records, methods = {}, {}, []
    for method, rate in rank1.items():
        ranks = [np.where(np.arange(PROBES) < 2 * (rate + trial), 1, 7) for trial in range(trials)]
        evaluations[method] = [Evaluation(each, 1 / each, PROBES) for each in ranks]
        own = {f"features/{method}": ("describe", 100.0)}
        for trial in range(trials):
            own[f"trials/{trial:02d}/{method}_part"] = "learn", 2.0 + trial
            own |= {f"trials/{trial:02d}/scores/{method}/{block}": ("score", 0.25) for block in range(2)}
        for job, (stage, seconds) in own.items():
            records[job] = {"stage": stage, "seconds": seconds, "cpu_seconds": seconds}
            records[job] |= {"threads": 1, "peak_mb": 100, "versions": {}}
        entry = given.get(method, Entry(method))
        methods.append(Entry(method, entry.note, entry.reranking, tuple(own)))
    run = Run(
        name=name,
        title=title or name,
        benchmark=name,
        protocol="single-shot",
        differences=[f"trials: {trials}, not 10"],
        methods=methods,
        training_people=PROBES,
        gallery_people=[PROBES] * trials,
    )
    return Results(run, evaluations, [np.arange(PROBES)] * trials, records)


def read_rows(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data.strip())

    def outside_links(self):
        links = (own[key] for _, own in self.tags for key in ("src", "href") if key in own)
        return [link for link in links if not link.startswith(("data:", "#"))]


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def run_in_chromium(page, script, folder):
    """The text that `script`, a function body, returns once the page has loaded."""
    copy = folder / "page.html"
    probe = f"<script>onload = () => {{ document.body.textContent = (() => {{ {script} }})(); }}</script>"
    copy.write_text(page.read_text(encoding="utf-8") + probe, encoding="utf-8")
    off = ("gpu", "quic", "background-networking", "component-update", "sync")
    flags = ["--headless", "--no-first-run", *(f"--disable-{each}" for each in off)]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    flags += [f"--user-data-dir={folder / 'profile'}", "--window-size=600,800", "--dump-dom"]
    done = subprocess.run([program("chromium"), *flags, copy.as_uri()], capture_output=True, timeout=120)
    return Page(done.stdout.decode().partition("<body>")[2]).texts[0]
