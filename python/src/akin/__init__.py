"""Cluster items by asking people, a model or a function which of them belong together.

>>> result = akin.cluster(frame, labeler=lambda a, b: a["city"] == b["city"])
>>> result.to_frame()
"""

from akin._api import cluster, fit, link
from akin._errors import AkinError, MixedLabelersWarning, StopRuleWarning
from akin._options import ClusterOptions, FitOptions, LinkOptions
from akin._questions import Grouping, PairLabeler, SetLabeler
from akin._result import Cluster, Result
from akin._run_result import RunResult

__all__ = [
    "AkinError",
    "Cluster",
    "ClusterOptions",
    "FitOptions",
    "Grouping",
    "LinkOptions",
    "MixedLabelersWarning",
    "PairLabeler",
    "Result",
    "RunResult",
    "SetLabeler",
    "StopRuleWarning",
    "cluster",
    "fit",
    "link",
]
