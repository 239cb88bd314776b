"""Maximum inner product search: exact for few vectors, and through an inverted file index (IVF) for many.

The index divides the vectors into cells by spherical k-means (Sivic and Zisserman 2003). A query probes only the cells
with the nearest centroids. Every step is a matrix product, and none depends on a random seed.
"""

import math
from itertools import pairwise

import numpy as np
lazy import torch
lazy from torch import Tensor

from cdecr.algorithms.arrays import Floats, Ints, compute_offsets, iterate_slices

MAX_EXACT_PRODUCTS = 16_000**2  # queries times vectors
BATCH_PRODUCTS = 2**21
MIN_PROBE_COUNT = 4
NEIGHBORS_PER_PROBE = 4
KMEANS_ITERATIONS = 3
KMEANS_SAMPLES_PER_CELL = 24
MAX_CELL_SIZE_RATIO = 4  # to the mean size. A larger cell is split, which bounds the time for near-identical vectors.


def find_nearest_neighbors(
    queries: Floats, vectors: Floats, k: int, min_product: float = -math.inf
) -> tuple[Ints, Floats]:
    """Return the indices of the `k` `vectors` with the highest dot product for each of `queries`, and those products.

    Both results are [query, min(k, len(vectors))], and the products are float32. A neighbor that is below
    `min_product`, or that the index did not reach, has the product -inf.
    """
    k = min(k, len(vectors))
    query_tensor = torch.from_numpy(queries)
    vector_tensor = torch.from_numpy(vectors)
    probe_count = max(math.ceil(k / NEIGHBORS_PER_PROBE), MIN_PROBE_COUNT)
    if len(queries) * len(vectors) <= MAX_EXACT_PRODUCTS or len(vectors) <= 64 * probe_count:
        indices, products = _search_exactly(query_tensor, vector_tensor, k)
    else:
        indices, products = _search_cells(query_tensor, vector_tensor, k, probe_count, min_product)
    return indices.numpy(), products.masked_fill_(products < min_product, -math.inf).numpy()


def _search_exactly(queries: Tensor, vectors: Tensor, k: int) -> tuple[Tensor, Tensor]:
    keys = vectors.float().T
    indices = torch.empty(len(queries), k, dtype=torch.int32)
    products = torch.empty(len(queries), k)
    for rows in iterate_slices(len(queries), BATCH_PRODUCTS // max(len(vectors), 1) + 1):
        products[rows], indices[rows] = (queries[rows].float() @ keys).topk(k)
    return indices, products


def _search_cells(
    queries: Tensor, vectors: Tensor, k: int, probe_count: int, min_product: float
) -> tuple[Tensor, Tensor]:
    """Search the `probe_count` nearest cells of each query, one cell at a time."""
    # With cells in proportion to the square root, selecting and searching them take similar time.
    cells = _build_cells(vectors, math.isqrt(len(vectors) * probe_count) // 2)
    centroids = torch.nn.functional.normalize(torch.stack([vectors[cell].float().sum(0) for cell in cells]))
    probed_cells = _search_exactly(queries, centroids, min(probe_count, len(cells)))[0].numpy()

    indices = torch.zeros(len(queries), k, dtype=torch.int32)
    products = torch.full((len(queries), k), -math.inf)
    # The nearest cells come first. They have most neighbors, so that few queries need an update from the other cells.
    for cell_ids in (probed_cells[:, :1], probed_cells[:, 1:]):
        for cell, probes in zip(cells, _group_indices(cell_ids.ravel(), len(cells)), strict=True):
            keys = vectors[cell].float().T
            for batch in probes.split(BATCH_PRODUCTS // max(len(cell), vectors.shape[1]) + 1):
                rows = batch // cell_ids.shape[1]
                cell_products = queries.index_select(0, rows).float() @ keys
                needs_update = cell_products.amax(1) >= products[rows, -1].clamp(min=min_product)
                rows = rows[needs_update]
                products[rows], columns = torch.cat([products[rows], cell_products[needs_update]], 1).topk(k)
                previous_indices = indices[rows].gather(1, columns.clamp(max=k - 1))
                indices[rows] = torch.where(columns < k, previous_indices, cell[(columns - k).clamp(min=0)].int())
    return indices, products


def _build_cells(vectors: Tensor, cell_count: int) -> list[Tensor]:
    """Return the indices into `vectors` of about `cell_count` non-empty cells."""
    sample = vectors[:: max(len(vectors) // (KMEANS_SAMPLES_PER_CELL * cell_count), 1)].float()
    centroids = torch.nn.functional.normalize(sample[torch.linspace(0, len(sample) - 1, cell_count).long()])
    for _ in range(KMEANS_ITERATIONS):
        cell_ids = _search_exactly(sample, centroids, 1)[0][:, 0]
        centroids = torch.nn.functional.normalize(torch.zeros_like(centroids).index_add_(0, cell_ids, sample))
    cells = _group_indices(_search_exactly(vectors, centroids, 1)[0][:, 0].numpy(), cell_count)
    max_size = MAX_CELL_SIZE_RATIO * math.ceil(len(vectors) / cell_count)
    return [part for cell in cells if len(cell) for part in cell.split(max_size)]


def _group_indices(group_ids: Ints, group_count: int) -> list[Tensor]:
    """Return the ascending indices into `group_ids` of each value below `group_count`."""
    order = torch.from_numpy(np.argsort(group_ids, kind="stable"))
    offsets = compute_offsets(np.bincount(group_ids, minlength=group_count))
    return [order[start:end] for start, end in pairwise(offsets.tolist())]
