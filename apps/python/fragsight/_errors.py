"""An exception for each kind of engine error."""


class Error(Exception):
    """Every failure in fragsight. The message names the cause and, where there is one, the cure."""


class DeviceError(Error):
    """No driver, no such device, OpenGL too old, or use after a fork."""


class OutOfMemoryError(Error, MemoryError):
    """The device refused an allocation."""


class ShaderError(Error):
    """A mistake in a shader pipeline. The message starts with the file and line."""


class ArgumentError(Error, ValueError):
    """An unfit option, an unusable array, or a call out of turn."""


class ModelError(Error):
    """A damaged model, one of another kind, or a model or pickle from a newer version."""


class FileError(Error, OSError):
    """A file that cannot be read or written."""
