"""The machine's float32 matrix-product peak in GFLOP/s, by NumPy's OpenBLAS."""

from tasks import report  # first: it sets the cores that OpenBLAS counts

# isort: split
import time

import numpy as np

SIZE = 2048
matrix, result = np.ones((SIZE, SIZE), np.float32), np.empty((SIZE, SIZE), np.float32)
best = 0
while True:
    deadline, best = report(best) + time.perf_counter(), 0
    while (start := time.perf_counter()) < deadline:
        np.matmul(matrix, matrix, out=result)
        best = max(best, 2 * SIZE**3 / (time.perf_counter() - start) / 1e9)
    time.sleep(0.3)  # OpenBLAS's threads spin for a while
