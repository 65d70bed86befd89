"""Probabilities from any classifier, before they are calibrated."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.utils.extmath import softmax

from confero._labels import key_of, name_of, positions_in
from confero._types import Floats, Rows


def probabilities(classifier: Any, X: Rows, classes: Sequence[str]) -> Floats:
    """[rows, classes]. A class that the classifier has not seen gets 0."""
    table = np.zeros((len(X), len(classes)))
    if (own := _own_probabilities(classifier, X)) is None:
        table[np.arange(len(X)), positions_in(np.ravel(classifier.predict(X)), classes)] = 1
        return table
    # A frozen classifier may keep two spellings of one class apart.
    for position, column in zip(positions_in(classifier.classes_, classes), own.T, strict=True):
        table[:, position] += column
    return table


def with_classes_of(classifier: Any, classes: Sequence[str]) -> list[str]:
    """`classes`, and then those that only the fitted classifier knows."""
    name_of_key = {key_of(name): name for name in classes}
    for label in getattr(classifier, "classes_", []):
        name_of_key.setdefault(key_of(label), name_of(label))
    return list(name_of_key.values())


def _own_probabilities(classifier: Any, X: Rows) -> Floats | None:
    """[rows, its classes], or `None` if it can only name a class."""
    if not hasattr(classifier, "classes_"):
        return None
    if hasattr(classifier, "predict_proba"):
        return np.asarray(classifier.predict_proba(X), dtype=np.float64)
    if not hasattr(classifier, "decision_function"):
        return None
    scores = np.asarray(classifier.decision_function(X), dtype=np.float64)
    if scores.ndim == 2 and _scores_pairs(classifier):
        scores = _of_pairs(scores, len(classifier.classes_))
    if scores.ndim == 2 and scores.shape[1] != len(classifier.classes_):
        return None
    # Two classes have one score, which is that of the second.
    return np.asarray(softmax(np.column_stack([np.zeros(len(X)), scores]) if scores.ndim == 1 else scores))


def _scores_pairs(classifier: Any) -> bool:
    """Whether it is a support vector machine that scores each pair of classes, or passes on the scores of one."""
    if getattr(classifier, "decision_function_shape", None) == "ovo":
        return True
    last_step = classifier.steps[-1][1] if hasattr(classifier, "steps") else None
    inner = (getattr(classifier, name, None) for name in ["best_estimator_", "final_estimator_", "estimator_"])
    return any(_scores_pairs(it) for it in [last_step, *inner] if it is not None)


def _of_pairs(scores: Floats, classes: int) -> Floats:
    """[rows, classes]: the pairs that each class wins, with ties broken by its margins."""
    wins, margins = np.zeros((2, len(scores), classes))
    for (first, second), score in zip(combinations(range(classes), 2), scores.T, strict=True):
        wins[:, first] += score > 0
        wins[:, second] += score <= 0
        margins[:, first] += score
        margins[:, second] -= score
    return np.asarray(wins + margins / (3 * (np.abs(margins) + 1)))
