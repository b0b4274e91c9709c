"""The matrix products that kernels share. Rows are padded to whole SIMD registers."""

from typing import Any

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.kernels.compiling import kernel, step
from rateagain.kernels.lanes import LANES, load, load_one, spread, store, total
from rateagain.kernels.memory import aligned_zeros
from rateagain.kernels.threads import even_slices, in_parallel, streamed

TILE = 8
"""Rows of a product whose sums stay in registers together."""
_LEAST_BLOCK_ROWS, _BLOCK_ROWS = 512, 8192


@step
def tile_product(
    down: Floats,
    down_at: int,
    down_stride: int,
    across: Floats,
    across_at: int,
    across_stride: int,
    count: int,
) -> Any:
    """The sum of `count` outer products of `TILE` cells of `down` and `LANES` of `across`."""
    s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = spread(0.0)
    for term in range(count):
        cells = load(across, across_at + term * across_stride)
        at = down_at + term * down_stride
        s0 = s0 + load_one(down, at) * cells
        s1 = s1 + load_one(down, at + 1) * cells
        s2 = s2 + load_one(down, at + 2) * cells
        s3 = s3 + load_one(down, at + 3) * cells
        s4 = s4 + load_one(down, at + 4) * cells
        s5 = s5 + load_one(down, at + 5) * cells
        s6 = s6 + load_one(down, at + 6) * cells
        s7 = s7 + load_one(down, at + 7) * cells
    return s0, s1, s2, s3, s4, s5, s6, s7


@step
def row_product(left: Floats, left_row: Any, right: Floats, right_row: Any) -> Any:
    """The dot product of two rows, over the width of `left`."""
    width, stride = left.shape[1], right.shape[1]
    sums = spread(0.0)
    for at in range(0, width, LANES):
        sums = sums + load(left, left_row * width + at) * load(right, right_row * stride + at)
    return total(sums)


@step
def add_rows(sums: Floats, at: int, table: Floats, rows: Ints, width: int) -> None:
    """Add the first `width` cells of some rows of `table` to `sums`, from `at` on."""
    stride = table.shape[1]
    fours = len(rows) - len(rows) % 4
    for first in range(0, fours, 4):
        a, b = rows[first] * stride, rows[first + 1] * stride
        c, d = rows[first + 2] * stride, rows[first + 3] * stride
        for cell in range(0, width, LANES):
            some = load(table, a + cell) + load(table, b + cell)
            more = load(table, c + cell) + load(table, d + cell)
            store(sums, at + cell, load(sums, at + cell) + (some + more))
    for rest in range(fours, len(rows)):
        for cell in range(0, width, LANES):
            store(sums, at + cell, load(sums, at + cell) + load(table, rows[rest] * stride + cell))


@kernel
def _sum_groups(starts: Ints, members: Ints, table: Floats, sums: Floats) -> None:
    width = table.shape[1]
    for group in range(len(starts) - 1):
        add_rows(sums, group * width, table, members[starts[group] : starts[group + 1]], width)


def sum_rows(starts: Ints, members: Ints, table: Floats) -> Floats:
    """A sparse matrix of ones times `table`: for each group, the sum of its members' rows."""
    sums = aligned_zeros(len(starts) - 1, table.shape[1])
    table = np.ascontiguousarray(table, np.float32)

    def add(part: slice) -> None:
        _sum_groups(starts[part.start : part.stop + 1], members, table, sums[part])

    work = starts[-1] - starts[0]
    in_parallel(add, even_slices(starts, most_work=min(max(work / 1.9, 20_000), 200_000)))
    return sums


def row_blocks(rows: int) -> list[slice]:
    """For work on a tall matrix that would otherwise make a second one."""
    size = min(max(-(-rows // 2), _LEAST_BLOCK_ROWS), _BLOCK_ROWS)
    return [slice(first, min(first + size, rows)) for first in range(0, rows, size)]


def gram_of(rows: Floats) -> Floats:
    """`rows.T @ rows` in float64, without a float64 copy of all the rows."""

    def of_block(some: slice) -> Floats:
        block = rows[some].astype(np.float64)
        return block.T @ block

    return sum(streamed(of_block, row_blocks(len(rows))), np.zeros((rows.shape[1],) * 2))


def times(rows: Floats, matrix: Floats) -> Floats:
    """`rows @ matrix` on all the cores, in float32."""
    product = aligned_zeros(len(rows), matrix.shape[1])
    in_parallel(
        lambda some: np.matmul(rows[some], matrix, out=product[some]), row_blocks(len(rows))
    )
    return product
