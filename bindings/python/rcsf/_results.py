"""Results that are not assets."""

import base64
from typing import Any


class Report(dict[str, Any]):
    """The object that the command prints with `--json`. Its keys are attributes too."""

    def __getattr__(self, key: str) -> Any:
        try:
            return self[key]
        except KeyError:
            raise AttributeError(f"the report has no {key!r}, but {', '.join(self)}") from None


class Validation(Report):
    """The result of `validate`. It is true if the file is valid."""

    valid: bool
    findings: list[dict[str, Any]]

    def __bool__(self) -> bool:
        return self.valid


class Picture(bytes):
    """A PNG or a GIF, which a notebook shows."""

    def __repr__(self) -> str:
        return f"<rcsf.Picture of {len(self)} bytes>"

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return {"image/gif" if self.startswith(b"GIF") else "image/png": base64.b64encode(self).decode()}
