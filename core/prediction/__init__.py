"""Predicts what the model would answer, says how sure that is, and finds the confidence that a budget allows.

- An *example* is one model call: a `Request`, and a *program*, which is its answer with holes where it copies.
- A *span* is a piece of the request's text that a program copies. Its *role* is the place where it goes.
- A *trial* is a prediction that was scored against the model before the call was learned.
- An *obstacle* is a reason why a prediction may not replay, however confident it is.

The flow: `request` reads the work, `votes` finds its neighbours, `candidates` fills their programs, `prediction`
measures the support for each, and `calibration` turns that into a confidence and a threshold.
"""

from wellworn.core.prediction.calibration import Calibration
from wellworn.core.prediction.example import Example, example_of
from wellworn.core.prediction.prediction import Prediction
from wellworn.core.prediction.predictor import MOST_EXAMPLES, Fit, Predictor
from wellworn.core.prediction.request import Request, RequestReader, request_of
from wellworn.core.prediction.trial import MOST_TRIALS, Trial, trial_of

__all__ = [
    "MOST_EXAMPLES",
    "MOST_TRIALS",
    "Calibration",
    "Example",
    "Fit",
    "Prediction",
    "Predictor",
    "Request",
    "RequestReader",
    "Trial",
    "example_of",
    "request_of",
    "trial_of",
]
