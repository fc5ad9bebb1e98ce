"""The errors that reach users."""


class MazeTestError(Exception):
    """The base of every error that this package raises on purpose."""


class OptionError(MazeTestError, ValueError):
    """An option or argument is unknown, malformed or past its limit."""


class GenerationError(MazeTestError):
    """The options are valid, but no item that meets them was found."""


class InputError(MazeTestError, ValueError):
    """A file or a stored record cannot be read."""


class MissingExtraError(MazeTestError, ImportError):
    """A feature needs an extra that is not installed."""


class ContractError(MazeTestError, AssertionError):
    """A task breaks a promise that `check_task` tests."""
