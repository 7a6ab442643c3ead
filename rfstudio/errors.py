"""The errors that the product expects and can explain."""


class InputError(ValueError):
    """A file or a choice cannot be used. The message is a sentence for the user that names the cause."""


class Cancelled(Exception):
    """Long work noticed that it was asked to stop."""
