"""Predicts what the model would answer, says how sure that is, and finds the confidence that a budget allows."""

from wellworn.core.prediction.calibration import Calibration
from wellworn.core.prediction.example import Example, example_of
from wellworn.core.prediction.prediction import Prediction
from wellworn.core.prediction.predictor import MOST_EXAMPLES, Fit, Predictor
from wellworn.core.prediction.request import Request, request_of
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
    "Trial",
    "example_of",
    "request_of",
    "trial_of",
]
