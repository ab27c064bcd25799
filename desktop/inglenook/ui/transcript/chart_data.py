"""What of a query's result a chart shows, and where on its axes."""

import math
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from inglenook.common.translation import tr
from inglenook.store.parts import ResultTable

MAX_SERIES = 4
_FEW_ROWS = 4


class Series(NamedTuple):
    name: str
    cells: tuple[str, ...]
    values: tuple[float | None, ...]


@dataclass(frozen=True, slots=True)
class ChartData:
    labels: tuple[str, ...]
    series: tuple[Series, ...]
    left_out: str

    @classmethod
    def of(cls, table: ResultTable) -> "ChartData | None":
        """The numbers after the last column of words are drawn, and the rest label them."""
        places = range(len(table.columns))
        last_label = max((n for n in places if n not in table.numeric), default=0)
        drawn = [n for n in table.numeric if n > last_label] or list(table.numeric)
        columns = {n: tuple(row[n] for row in table.rows) for n in drawn}
        series = [Series(table.columns[n], c, tuple(map(_number, c))) for n, c in columns.items()]
        series = [each for each in series if any(value is not None for value in each.values)]
        if len(table.rows) < 2 or not series:
            return None
        labels = (
            " ".join(" ".join(row[n][:100] for n in places if n not in drawn).split())
            or (str(number) if len(drawn) == len(places) else tr("(empty)"))
            for number, row in enumerate(table.rows, start=1)
        )
        left_out = tr("The chart shows the first {most} columns of numbers.", most=MAX_SERIES)
        return cls(tuple(labels), tuple(series[:MAX_SERIES]), left_out * (len(series) > MAX_SERIES))

    @property
    def suits_lines(self) -> bool:
        """Its rows are dates or numbers, each one different."""
        moments = set(map(_moment, self.labels))
        return None not in moments and len(moments) == len(self.labels) > _FEW_ROWS

    def places(self, *, to_scale: bool) -> list[float]:
        """From 0 to 1. On a line, dates and numbers lie as far apart as they are."""
        found = list(map(_moment, self.labels)) if to_scale else []
        points = [each for each in found if each is not None]
        if len(set(points)) != len(self.labels):
            points = list(range(len(self.labels)))
        low, high = min(points), max(points)
        return [(point - low) / (high - low) for point in points]

    def ticks(self, *, from_zero: bool) -> list[float]:
        """Round numbers that span the values."""
        values = [v for each in self.series for v in each.values if v is not None]
        if from_zero or max(values) - min(values) <= abs(values[0]) * 1e-9:
            values.append(0)
        low, high = min(values), max(values)
        rough = max((high - low) / 4, 1e-12) if high > low else 1
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * n for n in (1, 2, 5, 10, 20) if power * n >= rough)
        first = math.floor(low / step)
        return [n * step for n in range(first, max(math.ceil(high / step), first + 1) + 1)]


def _number(text: str) -> float | None:
    with suppress(ValueError):
        return value if abs(value := float(text)) < 1e100 else None
    return None


def _moment(label: str) -> float | None:
    if (number := _number(label)) is not None:
        return number
    with suppress(ValueError):
        moment = datetime.fromisoformat(f"{label}-01" if len(label) == len("2024-01") else label)
        return (moment.replace(tzinfo=None) - datetime.min).total_seconds()
    return None
