"""Draws the README's chart, and the tables of docs/performance.md, from reports/benchmarks-gpu*.json."""

import json
import re
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from matplotlib.figure import Figure

ROOT = Path(__file__).resolve().parent.parent
Row = dict[str, Any]


def load(name: str) -> Any:
    return json.loads((ROOT / "reports" / name).read_text())


def microseconds(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"


def table(rows: list[Row], older: dict[str, float]) -> str:
    lines = ["| Job | Ours | Peer | Its time | Ratio | Target | Copy | `compute_75` |", "| --- " + "| ---: " * 7 + "|"]
    for row in rows:
        ratio = f"{row['ratio']:.2f}x" + (" **missed**" if row["ratio"] < row["target"] else "")
        cells = [row["job"], microseconds(row["ours_us"]), row["peer"], microseconds(row["peer_us"]), ratio]
        cells += [f"{row['target']:.2g}x", microseconds(row["copy_us"])]
        cells += [microseconds(older[row["job"]]) if row["job"] in older else ""]
        lines.append("| " + " | ".join(cells) + " |")
    return "\n".join(lines)


def lab_of(row: Row) -> str:
    return re.split("[ ,]", row["job"])[0]


def summary(rows: list[Row]) -> str:
    lines = ["| Lab | Jobs | Slower than the peer | Geometric mean | Closest | Which |"]
    lines += ["| --- " + "| ---: " * 4 + "| --- |"]
    for lab in dict.fromkeys(map(lab_of, rows)):
        jobs = [row for row in rows if lab_of(row) == lab]
        closest = min(jobs, key=lambda row: row["ratio"])
        cells = [lab, str(len(jobs)), str(sum(row["ratio"] < 1 for row in jobs))]
        cells += [f"{geometric_mean(row['ratio'] for row in jobs):.1f}x", f"{closest['ratio']:.2f}x {closest['peer']}"]
        lines.append("| " + " | ".join([*cells, closest["job"].removeprefix(lab).strip(", ")]) + " |")
    return "\n".join(lines)


def chart(rows: list[Row], gpu: str, path: Path) -> None:
    figure = Figure(figsize=(8, 0.27 * len(rows) + 1), layout="constrained")
    axes = figure.subplots()
    labs = list(dict.fromkeys(map(lab_of, rows)))
    colours = [f"C{labs.index(lab_of(row))}" for row in rows]
    bars = axes.barh([row["job"] for row in rows], [row["ratio"] - 1 for row in rows], left=1, color=colours)
    axes.bar_label(bars, [f"{row['ratio']:.1f}x {row['peer']}" for row in rows], padding=3, fontsize=8)
    axes.set(xscale="log", xlim=(1, 2.5 * max(row["ratio"] for row in rows)), ylim=(len(rows) - 0.4, -0.6))
    axes.set_xticks([1, 2, 5, 10, 20, 50], ["1x", "2x", "5x", "10x", "20x", "50x"])
    axes.tick_params(axis="y", length=0, labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)
    figure.suptitle(f"Speed-up over NPP, Thrust and CUB, on an {gpu.removeprefix('NVIDIA ')}", fontsize=10)
    figure.savefig(path, dpi=110, metadata={"Software": None})


def main() -> None:
    results = load("benchmarks-gpu.json")
    compute75 = load("benchmarks-gpu-compute75.json")
    older = {row["job"]: row["ours_us"] for row in compute75["rows"] if compute75["gpu"] == results["gpu"]}
    page = ROOT / "docs" / "performance.md"
    head, mark, _ = page.read_text().partition("<!-- bench/publish.py writes the rest of this page. -->\n")
    setting = f"{results['gpu']}, CUDA {results['cuda']}. Times are in microseconds."
    untuned = load("benchmarks-gpu-untuned.json")
    parts = [setting, f"### Random jobs, from seed {untuned['seed']}", summary(untuned["rows"])]
    parts += ["### Fixed jobs", table(results["rows"], older)]
    page.write_text(f"{head}{mark}\n" + "\n\n".join(parts) + "\n")
    chart([row for row in results["rows"] if row["headline"]], results["gpu"], ROOT / "docs" / "images" / "speed.png")


if __name__ == "__main__":
    main()
