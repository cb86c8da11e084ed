class SimccError(Exception):
    """A mistake that the user can mend. The message names its cause."""
