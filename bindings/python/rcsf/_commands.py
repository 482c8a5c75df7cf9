"""One function for each command."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from rcsf._asset import Asset
from rcsf._errors import invalid
from rcsf._request import BYTES, request, run
from rcsf._results import Picture, Report, Validation

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from rcsf import options as keywords
    from rcsf.options import Source


def load(
    source: Source,
    *,
    name: str | None = None,
    side_files: Mapping[str, bytes] | None = None,
    **options: Unpack[keywords.Load],
) -> Asset:
    """Reads a file, with the side files in its folder.

    For bytes, `name` gives the format and the clip's name, and `side_files` holds such things as textures, by the paths
    that the file knows them by. With no name, the format is told from the content.
    """
    if isinstance(source, BYTES):
        name = (name or "input").replace("\\", "/").rpartition("/")[2]
        return Asset(request({"input": name, **options}, {**(side_files or {}), name: source}).load())
    if name is not None or side_files is not None:
        raise invalid("name and side_files are for bytes")
    return Asset(request({"input": source, **options}).load())


def retarget(motion: Source | Iterable[Source], onto: Source, **options: Unpack[keywords.Retarget]) -> Asset:
    """The character, with each clip of the motions added. A motion may be a folder, and `onto` a standard's name."""
    return _made("retarget", motion, {"onto": onto, **options})


def convert(source: Source, **options: Unpack[keywords.Convert]) -> Asset:
    """The character on the skeleton that `to` names, looking and moving as it did."""
    return _made("convert", source, options)


def rig(mesh: Source, **options: Unpack[keywords.Rig]) -> Asset:
    """A bare mesh with a skeleton and weights.

    `save_markers` is written even if `NeedsMarkersError` follows, with a picture to correct it by.
    """
    if options.get("save_markers") is not None:
        run("rig", mesh, {**options, "output": None, "format": None})
    return _made("rig", mesh, {**options, "save_markers": None})


def inspect(source: Source, **options: Unpack[keywords.Inspect]) -> Report:
    """What a file holds, and which of its nodes is which joint."""
    return Report(json.loads(run("inspect", source, options)[0]))


def validate(source: Source, **options: Unpack[keywords.Validate]) -> Validation:
    """Every way in which a file breaks the rules of the profile `as_`. A broken rule raises nothing."""
    return Validation(json.loads(run("validate", source, options)[0]))


def compare(source: Source, result: Source, **options: Unpack[keywords.Compare]) -> Report:
    """What `result` keeps of the joints and the motion of `source`."""
    return Report(json.loads(run("compare", [source, result], options)[0]))


def standards(a: Source | None = None, b: Source | None = None) -> Report:
    """The built-in standards; or the joints of one; or the mapping between two."""
    return Report(json.loads(run("standards", [given for given in (a, b) if given is not None], {})[0]))


def preview(*sources: Source, **options: Unpack[keywords.Preview]) -> Picture:
    """Draws them side by side: a contact sheet, or an animation for `format="gif"`. `output` also writes it."""
    named: dict[str, Any] = {"input": sources, **options}
    path, force = options.get("output"), named.pop("force", False)
    if path is None:
        named["output"] = f"preview.{named.pop('format', None) or 'png'}"
    (picture,) = request(named).run("preview")[2]
    if path is not None:
        picture.save(path, force)
    return Picture(picture.files()[0][1])


def _made(command: str, inputs: object, options: Mapping[str, Any]) -> Asset:
    _, asset = run(command, inputs, options)
    if asset is None:
        raise TypeError(f"{command} takes no option that only writes a file")
    return Asset(asset)
