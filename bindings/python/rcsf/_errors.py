"""One exception for each kind of refusal."""

import json
from collections.abc import Sequence
from typing import Any


class Error(Exception):
    """A refusal or failure. Its message names the file, the place in it, the cause and what to try."""

    kind: str = ""
    """As in the command's JSON, such as `no-humanoid`."""
    file: str | None = None
    place: str | None = None
    cause: str = ""
    remedy: str | None = None
    faults: Sequence[dict[str, Any]] = ()
    """Every finding, where a check found several."""


class FileError(Error, OSError):
    """A file could not be read or written."""

    kind = "io"


class CorruptError(Error):
    """A file breaks the rules of its own format."""

    kind = "corrupt"


class UnsupportedError(Error):
    """A format, or a feature of one, that rcsf does not handle."""

    kind = "unsupported"


class NoHumanoidError(Error):
    """The work needs a humanoid, and none was found."""

    kind = "no-humanoid"


class NeedsMarkersError(Error):
    """A bare mesh may be a humanoid, but its joints cannot be placed without markers."""

    kind = "needs-markers"


class MissingJointsError(Error):
    """The character lacks joints that a standard demands."""

    kind = "missing-joints"


class NoMotionError(Error):
    """The work needs a clip and there is none, or none of the name given."""

    kind = "no-motion"


class InvalidOptionError(Error, ValueError):
    """An option, an array or a joint map cannot be used as given."""

    kind = "invalid-option"


class WouldOverwriteError(Error, FileExistsError):
    """The output would replace a file that it may not."""

    kind = "would-overwrite"


class GateDisagreesError(Error):
    """A Second Life file was written, read again and found faulty."""

    kind = "gate-disagrees"


class GateUnprovenError(Error):
    """No check could decide whether a Second Life file is right."""

    kind = "gate-unproven"


class OverBudgetError(Error):
    """A limit was passed. The keyword `limit` raises it."""

    kind = "over-budget"


class InternalError(Error):
    """A bug in rcsf."""

    kind = "internal"


_BY_KIND = {subclass.kind: subclass for subclass in Error.__subclasses__()}

for _public in (Error, *_BY_KIND.values()):
    _public.__module__ = "rcsf"  # As a traceback is to name it.


def from_json(message: str, details: str) -> Error:
    """Called by the native module."""
    fields = json.loads(details)
    error = _BY_KIND.get(fields["kind"], Error)(message)
    vars(error).update(fields)
    return error


def invalid(cause: str) -> InvalidOptionError:
    error = InvalidOptionError(f"{cause}.")
    error.cause = cause
    return error
