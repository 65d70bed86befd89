"""What `confero` offers. It is loaded when the first of these names is used."""

from confero._curves import Curve
from confero._dictionary import DictionaryCheck, check_dictionary, draft_dictionary
from confero._federated import FederatedClassifier, FederatedRegressor, FederatedSurvival
from confero._files import predict_files
from confero._hub import Hub
from confero._learned import LearnedClassifier, LearnedRegressor, LearnedSurvival
from confero._native import VERSION as __version__
from confero._network import SiteClassifier, SiteRegressor, SiteSurvival
from confero._privacy import Audit, privacy
from confero._results import Evaluation, Results
from confero._service import Service
from confero._studies import evaluate, study
from confero._validation import Validation, validate
from confero._wrapped import WrappedClassifier, WrappedRegressor

__all__ = [
    "Audit",
    "Curve",
    "DictionaryCheck",
    "Evaluation",
    "FederatedClassifier",
    "FederatedRegressor",
    "FederatedSurvival",
    "Hub",
    "LearnedClassifier",
    "LearnedRegressor",
    "LearnedSurvival",
    "Results",
    "Service",
    "SiteClassifier",
    "SiteRegressor",
    "SiteSurvival",
    "Validation",
    "WrappedClassifier",
    "WrappedRegressor",
    "__version__",
    "check_dictionary",
    "draft_dictionary",
    "evaluate",
    "predict_files",
    "privacy",
    "study",
    "validate",
]
