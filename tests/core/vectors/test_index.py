import numpy as np
import pytest

from wellworn.core.vectors.index import SCANNED, VectorIndex, pack


def clustered(count, seed=0):
    random = np.random.default_rng(seed)
    centres = np.random.default_rng(7).normal(size=(50, 64))
    vectors = centres[random.integers(50, size=count)] + random.normal(size=(count, 64))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def index_of(vectors):
    index = VectorIndex()
    index.put_many((str(row), pack(vector)) for row, vector in enumerate(vectors))
    return index


def recall(index, vectors):
    index.settle()
    queries = clustered(50, seed=99)
    best = np.argsort(-queries @ vectors.T)[:, :10]
    found = [{int(id) for id, _ in index.nearest(pack(query), 10)} for query in queries]
    return np.mean([len(ids & set(rows)) / 10 for ids, rows in zip(found, best, strict=True)])


def test_scores_are_cosines_best_first():
    index = index_of([[1, 0], [-1, 0], [3, 4], [0, 2]])
    ids, scores = zip(*index.nearest(pack([5, 0]), 10), strict=True)
    assert ids == ("0", "2", "3", "1")
    assert scores == pytest.approx([1, 0.6, 0, -1], abs=0.01)


def test_an_empty_or_emptied_index_finds_nothing():
    index = VectorIndex()
    assert index.nearest(pack([1, 0]), 3) == []
    index.put("a", pack([1, 0]))
    index.remove("a")
    index.remove("never put")
    assert index.nearest(pack([1, 0]), 3) == []


@pytest.mark.parametrize("count", [200, 4 * SCANNED])
def test_finds_the_true_neighbours_even_after_every_vector_is_replaced(count):
    index = index_of(vectors := clustered(count))
    assert recall(index, vectors) >= 0.95
    for row, vector in enumerate(vectors := clustered(count, seed=1)):
        index.put(str(row), pack(vector))
    assert len(index) == count
    assert recall(index, vectors) >= 0.95


@pytest.mark.parametrize("row", [0, 2 * SCANNED - 1])
def test_a_removed_vector_is_gone_until_it_is_put_back(row):
    index = index_of(vectors := clustered(2 * SCANNED))
    index.settle()
    packed = pack(vectors[row])
    index.remove(str(row))
    assert str(row) not in dict(index.nearest(packed, 10))
    index.put("back", packed)
    assert index.nearest(packed, 1) == [("back", pytest.approx(1, abs=0.001))]


def test_puts_and_removals_hold_while_the_index_is_being_built():
    index = index_of(vectors := clustered(6 * SCANNED))
    for row in range(len(vectors) - 1, 0, -20):
        packed = pack(vectors[row])
        assert index.nearest(packed, 1)[0][0] == str(row)
        index.remove(str(row))
        assert str(row) not in dict(index.nearest(packed, 10))


def test_equal_vectors_come_newest_first_and_go_one_by_one():
    index = index_of([[1, 0]] * 5_000 + [[0, 1]])
    index.remove("4999")
    assert [id for id, _ in index.nearest(pack([1, 0]), 2)] == ["4998", "4997"]
    assert index.nearest(pack([0, 1]), 1)[0][0] == "5000"


def test_a_vector_of_another_size_is_refused_and_changes_nothing():
    index = index_of([[1, 0]])
    with pytest.raises(ValueError, match="3 dimensions"):
        index.put("0", pack([1, 0, 0]))
    assert index.nearest(pack([1, 0]), 1)[0][0] == "0"
