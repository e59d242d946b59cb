"""The one exception that users are meant to see."""


class FootfallError(Exception):
    """A refusal. Its text is one line that names the file and the cause."""
