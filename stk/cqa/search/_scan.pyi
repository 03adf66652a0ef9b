import numpy as np

def add_bm25(
    starts: np.ndarray,
    ends: np.ndarray,
    term_weights: np.ndarray,
    rows: np.ndarray,
    counts: np.ndarray,
    saturations: np.ndarray,
    scores: np.ndarray,
) -> None: ...
def integer_dots(matrix: np.ndarray, vector: np.ndarray, products: np.ndarray) -> None: ...
