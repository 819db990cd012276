"""The diffusion map of a recording's talk, which shows why its seats were told apart."""

import numpy as np

from solomic.data.timeline import TalkEmbedding
from solomic.models.diarization.clustering import as_points
from solomic.models.diarization.listening import CELL_SECONDS, WINDOW_CELLS
from solomic.models.diarization.talk import Talk
from solomic.models.diffusion.algorithm import decompose
from solomic.numerics import evenly

# Cost: the eigenproblem takes half a second and 100 MB.
_MOST_EMBEDDED = 1_200
_NEIGHBOURS = 20


def embed(talk: Talk) -> TalkEmbedding:
    """Embed a sample of the cells, and find for each cell the most alike of those."""
    embedded = evenly(len(talk.times), _MOST_EMBEDDED)
    points, times = as_points(talk.ripples[embedded]), talk.times[embedded]
    is_separate = np.abs(times[:, None] - times) > (WINDOW_CELLS + 0.5) * CELL_SECONDS
    eigenvalues, coordinates = _diffusion_map(points @ points.T, is_separate)
    batches = np.array_split(talk.ripples, -(-len(talk.times) // _MOST_EMBEDDED))
    nearest = np.concatenate([(as_points(batch) @ points.T).argmax(1) for batch in batches]).astype(np.int16)
    nearest[embedded] = np.arange(len(embedded))
    return TalkEmbedding(eigenvalues, coordinates.astype(np.float32), talk.times, CELL_SECONDS, embedded, nearest)


def _diffusion_map(similarity: np.ndarray, is_separate: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Embed the graph that joins each window to its nearest neighbours, among those that share no sound with it."""
    count = min(_NEIGHBOURS, max(len(similarity) // 6, 1))
    graph = np.zeros(similarity.shape)
    np.put_along_axis(graph, np.argpartition(np.where(is_separate, -similarity, 1), count)[:, :count], 1, 1)
    # A faint tie between all windows keeps the graph connected.
    eigenvalues, vectors = decompose(graph + graph.T + 0.02 * count / len(graph))
    return eigenvalues, vectors * eigenvalues[1:] ** 1.5 * np.where(vectors[0] < 0, 1, -1)
