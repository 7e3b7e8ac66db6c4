"""Exceptions and warnings. Invalid input raises the built-in ValueError."""

import os
import warnings


class AkinError(RuntimeError):
    """The akin binary, a server or a labeler spec failed. Stored answers are kept."""


class StopRuleWarning(UserWarning):
    """A result was returned without meeting its stop rule."""


class MixedLabelersWarning(UserWarning):
    """A run reuses stored answers that another labeler gave."""


def warn_caller(warning: Warning) -> None:
    """Attributes `warning` to the first stack frame outside this package."""
    warnings.warn(warning, skip_file_prefixes=(os.path.dirname(__file__) + os.sep,), stacklevel=2)
