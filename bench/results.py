"""Computes ratios from paired samples, and prints them as a table."""
import math
import statistics
from dataclasses import dataclass

MAX_RATIO_IN_MEAN = 3  # One large ratio must not hide several ratios under 1.


@dataclass
class Comparison:
    """The median times, and the median of the rounds' ratios with its 95% confidence interval."""
    peer: str
    peer_time: float
    turnout_time: float
    ratio: float
    interval: tuple


def compare_samples(turnout_times, peer_times):
    """Compares with the peer that gives the lowest ratio. peer_times is {peer: [time in each round]}."""
    ratios_by_peer = {peer: sorted(time / turnout_time for time, turnout_time in zip(times, turnout_times))
                      for peer, times in peer_times.items()}
    peer, ratios = min(ratios_by_peer.items(), key=lambda item: statistics.median(item[1]))
    index = max(0, int(len(ratios) / 2 - 0.98 * math.sqrt(len(ratios))))
    return Comparison(peer, statistics.median(peer_times[peer]), statistics.median(turnout_times),
                      statistics.median(ratios), (ratios[index], ratios[-1 - index]))


def compute_mean(ratios):
    return statistics.geometric_mean(min(ratio, MAX_RATIO_IN_MEAN) for ratio in ratios)


def format_time(time):
    """Returns at least three significant digits, without an exponent."""
    return f"{time:.{max(0, 2 - math.floor(math.log10(time)))}f}"


class Table:
    """Prints each row as soon as it is measured. Plain text adds each ratio's confidence interval."""

    def __init__(self, headings, is_markdown):
        self.is_markdown = is_markdown
        self.widths = [max(len(heading), 16 if "ratio" in heading.lower() else 9) for heading in headings]
        self.print_cells(headings)
        if is_markdown:
            print("|---" * len(headings) + "|")

    def print_cells(self, cells, note=""):
        """Prints note only in plain text."""
        if self.is_markdown:
            print(f"| {' | '.join(cells)} |", flush=True)
        else:
            columns = "".join(f"  {cell:>{width}}" for cell, width in zip(cells[1:], self.widths[1:]))
            print(f"{cells[0]:32}{columns}  {note}".rstrip(), flush=True)

    def format_name(self, name):
        return f"`{name}`" if self.is_markdown else name

    def format_ratio(self, comparison):
        ratio = f"{comparison.ratio:.2f}"
        if self.is_markdown:
            return f"**{ratio}**" if float(ratio) < 1 else ratio
        return "{} ({:.2f}-{:.2f})".format(ratio, *comparison.interval)

    def format_comparison(self, comparison):
        """Returns three cells: the peer's time, Turnout's time and the ratio."""
        return [format_time(comparison.peer_time), format_time(comparison.turnout_time), self.format_ratio(comparison)]
