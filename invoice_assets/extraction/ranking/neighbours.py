"""Where each candidate stands: the cells around it, and the block and the column that it is in."""

from collections.abc import Sequence

import numpy as np

from invoice_assets.extraction.candidates.spans import Candidate
from invoice_assets.extraction.layout.sheet import Sheet

# Neighbours are looked for this many cells either way in reading order, so that time grows only with the length.
REACH = np.arange(1, 65)
NONE = -1


class Neighbours:
    """Links are indexes of cells, which are the first candidates."""

    def __init__(self, sheet: Sheet, candidates: Sequence[Candidate]) -> None:
        positions = {cell: index for index, cell in enumerate(sheet.cells)}
        self.cell = np.array([positions[candidate.cell] for candidate in candidates])
        self.left, self.right = np.array([c.cell.extent(c.start, c.end) for c in candidates]).T
        places = [(c.middle, c.height, c.page, c.row, c.view.width, c.view.height) for c in sheet.cells]
        self.middle, self.height, self.page, self.row, self.page_width, self.page_height = np.array(places)[self.cell].T
        self.unit, self.cell_count = sheet.text_height, len(sheet.cells)
        self.before, self.after = self._beside()
        self.above, self.below = self._stacked(-1), self._stacked(1)
        is_figures = np.array([cell.letters < 3 or bool(cell.dates) for cell in sheet.cells])
        self.heading = self._first_up(is_figures[self.above])
        shifts = self._shifts(self.above)
        gap, is_aligned = self.middle - self.middle[self.above], (shifts.min(axis=0) < 1) & (self.above != NONE)
        self.block = self._top_of(is_aligned & (gap < 2.1 * np.maximum(self.height, self.height[self.above])))[
            self.cell
        ]
        is_alike = is_figures[self.cell] == is_figures[self.above]
        self.column = self._top_of(is_aligned & is_alike & (gap < 9 * self.unit))

    def _window(self, steps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        others = self.cell[:, None] + steps
        inside = np.clip(others, 0, self.cell_count - 1)
        return inside, (inside == others) & (self.page[inside] == self.page[:, None])

    @staticmethod
    def _nearest(others: np.ndarray, is_allowed: np.ndarray, distance: np.ndarray) -> np.ndarray:
        best = np.where(is_allowed, distance, np.inf).argmin(axis=1)
        return np.where(is_allowed.any(axis=1), others[np.arange(len(others)), best], NONE)

    def _beside(self) -> tuple[np.ndarray, np.ndarray]:
        others, is_near = self._window(np.r_[-REACH[:16], REACH[:16]])
        rise, size = np.abs(self.middle[others] - self.middle[:, None]), self.height[:, None]
        is_level = (self.row[others] == self.row[:, None]) | (rise < 0.75 * np.maximum(size, self.height[others]))
        gaps = self.left[self.cell, None] - self.right[others], self.left[others] - self.right[self.cell, None]
        before, after = (self._nearest(others, is_near & is_level & (gap > -size), gap + 8 * rise) for gap in gaps)
        return before, after

    def _stacked(self, step: int) -> np.ndarray:
        others, is_near = self._window(step * REACH)
        rise = step * (self.middle[others] - self.middle[:, None])
        shared = np.minimum(self.right[others], self.right[:, None]) - np.maximum(self.left[others], self.left[:, None])
        # A short value may be set at the other side of its box from its caption.
        distance = rise + np.where(shared > 0, -0.02 * shared, 2 * self.unit - shared)
        is_stacked = (shared > -4 * self.unit) & (rise > 0.5 * self.height[:, None])
        return self._nearest(others, is_near & is_stacked, distance)

    def _first_up(self, goes_on: np.ndarray) -> np.ndarray:
        return self.above[self._top_of(goes_on & (self.above != NONE))]

    def _top_of(self, is_joined: np.ndarray) -> np.ndarray:
        """Where the chain of those that are joined to the cell above them ends."""
        top = np.where(is_joined, self.above, np.arange(len(self.above)))
        while not np.array_equal(higher := top[top], top):
            top = higher
        return top

    def _shifts(self, others: np.ndarray) -> np.ndarray:
        """Of the left edges, the right edges and the centres."""
        left, right = self.left - self.left[others], self.right - self.right[others]
        return np.abs([left, right, (left + right) / 2]) / self.unit

    def features(self) -> list[np.ndarray]:
        left, right, unit = self.left, self.right, self.unit
        found = [left / self.page_width, right / self.page_width, self.middle / self.page_height]
        found += [np.log(self.height / unit) * 2, _squashed((right - left) / unit), np.log1p(self.middle / unit) / 4]
        page = np.unique(self.page, return_inverse=True)[1]
        found += [page == 0, page == page.max(), np.log1p(self.row - _least(page, self.row)) / 3]
        found += [_squashed((left - _least(page, left)) / unit), _squashed((-_least(page, -right) - right) / unit)]
        found += [self.middle / -_least(page, -self.middle - 1), self.height / -_least(page, -self.height)]
        found += [_squashed((-_least(self.column, -right) - right) / unit), self.block == self.cell]
        # The room that was left on the line above: a wrapped end has none.
        for limit in (np.where(self.after == NONE, self.page_width, left[self.after]), -_least(self.block, -right)):
            found.append(_squashed((limit - right)[self.above] / unit) * (self.above != NONE))
        found.append(self.right[self.cell] > self.right[self.above] + unit)
        for group in (self.row.astype(int), self.block, self.column):
            found.append(np.log1p(np.bincount(group[: self.cell_count], minlength=len(group))[group]) / 2)
        gaps = {
            "before": left - right[self.before], "after": left[self.after] - right,
            "above": self.middle - self.middle[self.above], "below": self.middle[self.below] - self.middle,
            "heading": self.middle - self.middle[self.heading],
        }  # fmt: skip
        for name, gap in gaps.items():
            others = getattr(self, name)
            is_beside = name in ("before", "after")
            shifts = [np.abs(self.middle - self.middle[others]) / unit] if is_beside else self._shifts(others)
            measures = [_squashed(gap / unit), np.exp(-np.abs(gap) / unit / 2), *(np.exp(-2 * s) for s in shifts)]
            measures += [np.log(self.height / self.height[others]) * 3, np.ones(len(gap))]
            found += [np.where(others == NONE, 0, measure) for measure in measures]
        return found


def _least(group: np.ndarray, values: np.ndarray) -> np.ndarray:
    least = np.full(len(group), np.inf)
    np.minimum.at(least, group, values)
    return least[group]


def _squashed(lengths: np.ndarray) -> np.ndarray:
    return np.log1p(np.maximum(lengths, 0)) / 2
