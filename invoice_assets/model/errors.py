"""The failures that are not bugs."""


class UserError(Exception):
    """A problem that the user can put right. Commands print the message alone and exit with status 2."""


class MachineError(Exception):
    """The disk or the engine failed. Commands print the message alone and exit with status 1."""
