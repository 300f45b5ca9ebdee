"""The error that users see."""


class MtmError(Exception):
    """A problem that the user can fix. Messages name files and lines, and never quote text."""


class BudgetSpent(MtmError):
    """The cap on classifier calls allows no more."""
