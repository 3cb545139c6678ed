"""What npupipe raises and warns with. The messages are those of the command."""


class Error(Exception):
    """An input cannot be read, an output cannot be written, or the run failed."""

    __module__ = "npupipe"


class UsageError(Error, ValueError):
    """An argument is wrong. The message names it by the command's flag, such as --steps."""

    __module__ = "npupipe"


class ProfileWarning(UserWarning):
    """Something about a profile is worth a look."""

    __module__ = "npupipe"


class LossWarning(ProfileWarning):
    """A warning about a profile that has lost data, so that its tables are incomplete."""

    __module__ = "npupipe"
