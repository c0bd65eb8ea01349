"""What Oasis raises. The messages are those of the command and the elements."""


class OasisError(Exception):
    """The base of the others; also a lack of memory, or a model that cannot be saved."""


class OptionsError(OasisError, ValueError):
    """An unknown option, or a bad value."""


class ImageError(OasisError, ValueError):
    """A picture that cannot be read or decoded, or is too large."""


class FormError(OasisError, ValueError):
    """A form that cannot be read or is refused."""


class ModelError(OasisError):
    """A model that is missing or damaged, or cannot be downloaded."""
