"""The results of a comparison, as a Markdown table and as a chart."""

import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Result:
    model: str
    seconds: dict[int, dict[str, float]]  # By number of threads, then by engine. A peer that refused it is absent.

    def speed_up(self, threads: int, peer: str) -> float | None:
        times = self.seconds[threads]
        return times[peer] / times["litho"] if peer in times else None


def table_row(cells: list[str]) -> str:
    return "| " + " | ".join(cells) + " |"


def table_heading(first: str, columns: list[str]) -> str:
    """The columns after the first are aligned for numbers."""
    return table_row([first, *columns]) + "\n|---|" + "--:|" * len(columns)


def model_cell(name: str) -> str:
    return "`" + "".join(letter if letter.isprintable() and letter not in "`|" else "?" for letter in name) + "`"


def format_ratio(ratio: float | None) -> str:
    return "-" if ratio is None else f"{ratio:.2f}x" if ratio >= 1 else f"**{ratio:.2f}x**"


def format_mean(ratios: Iterable[float | None]) -> str:
    """The geometric mean of those that there are."""
    known = [ratio for ratio in ratios if ratio is not None]
    return format_ratio(statistics.geometric_mean(known) if known else None)


def heading(threads: list[int], peers: list[str]) -> str:
    cells = [cell for n in threads for cell in (f"ms, {n} thread{'s' * (n != 1)}", *(f"over {peer}" for peer in peers))]
    return table_heading("model", cells)


def result_row(result: Result, peers: list[str]) -> str:
    cells = [model_cell(result.model)]
    for threads, times in result.seconds.items():
        cells += [f"{times['litho'] * 1e3:.3g}", *(format_ratio(result.speed_up(threads, peer)) for peer in peers)]
    return table_row(cells)


def mean_row(results: list[Result], peers: list[str]) -> str:
    cells = ["geometric mean"]
    for threads in results[0].seconds:
        cells += ["", *(format_mean(result.speed_up(threads, peer) for result in results) for peer in peers)]
    return table_row(cells)


def draw_chart(results: list[Result], peers: list[str], path: Path) -> None:
    """A panel for each number of threads, with a bar for each model and peer that grows from a tie."""
    import matplotlib as mpl  # noqa: PLC0415
    from matplotlib.figure import Figure  # noqa: PLC0415

    mpl.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 8, "text.parse_math": False})
    counts = list(results[0].seconds)
    figure = Figure(figsize=(2.5 + 3 * len(counts), 1 + 0.22 * len(results)), layout="constrained")
    panels = figure.subplots(1, len(counts), sharex=True, sharey=True, squeeze=False)[0]
    for panel, threads in zip(panels, counts, strict=True):
        for place, peer in enumerate(peers):
            gains = [(result.speed_up(threads, peer) or 1) - 1 for result in results]
            height = 0.8 / len(peers)
            rows = [row - 0.4 + (place + 0.5) * height for row in range(len(results))]
            panel.barh(rows, gains, height, left=1, label=peer)
        panel.axvline(1, color="black", linewidth=0.8)
        panel.set(xscale="log", xlabel="Litho's speed-up", title=f"{threads} thread{'s' * (threads != 1)}")
        panel.set_xticks([0.7, 1, 1.5, 2, 3, 4], ["0.7x", "1x", "1.5x", "2x", "3x", "4x"])
        panel.minorticks_off()
    panels[0].set_yticks(range(len(results)), [result.model for result in results])
    panels[0].set_ylim(len(results) - 0.5, -0.5)
    panels[-1].legend(loc="lower right")
    figure.savefig(path, metadata={"Date": None, "Creator": None})
