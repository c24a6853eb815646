"""The one family of errors. Each message is one line: the value, the limit and the remedy."""


class TexsightError(Exception):
    """Base of every error that texsight raises on purpose."""


class ImageError(TexsightError, ValueError):
    """An image's shape, size, type or values cannot be used."""


class FileError(TexsightError, OSError):
    """A file is missing, damaged, in an unknown format, or cannot be written."""


class OptionError(TexsightError, ValueError):
    """An option has a value outside its choices or range."""


class ClusterError(TexsightError, ConnectionError):
    """A Dask scheduler cannot be reached, or its workers cannot do the job."""
