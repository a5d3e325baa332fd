"""The one error that users are meant to read."""


class PatchreidError(ValueError):
    """Bad input, a bad setting or a damaged store. The message is one line and names the cause."""
