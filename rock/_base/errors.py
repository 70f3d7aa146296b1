"""The one error and the one warning that users see."""


class RockError(ValueError):
    """A mistake in the data or the settings. The message names the cause and the remedy."""


class RockWarning(UserWarning):
    """A result was returned, but it is not quite what was asked for."""
