"""The one exception that users meet."""


class KdumpError(Exception):
    """A job could not be done. The message is one line that names the place and the cause."""
