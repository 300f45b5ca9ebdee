"""The errors that users see."""


class MtmError(Exception):
    """A problem that the user can fix. Messages name files and lines, and never quote text."""


class ArgumentError(MtmError, ValueError):
    """An argument to a Keras method that cannot be honoured. Keras raises `ValueError` there."""


class BudgetSpent(MtmError):
    """The cap on classifier calls allows no more. In `fit`, it ends the training."""
