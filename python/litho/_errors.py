"""Litho's own exceptions, which C++ raises."""

from litho._native import BudgetError, UnsupportedError

__all__ = ["BudgetError", "UnsupportedError"]

UnsupportedError.__doc__ = "A sound model that cannot be run or compiled. The message lists every refused operator."
BudgetError.__doc__ = "A compiled model that needs more memory than it was allowed."
