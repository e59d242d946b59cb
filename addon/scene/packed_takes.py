"""A take as a text that a custom property can hold: the bytes of a .take file, in base64."""

import base64
from collections.abc import Iterator
from pathlib import Path
from typing import AnyStr

from ...core.base.errors import FootfallError
from ...core.formats.takefile import TAKE_FILE
from ...core.model.take import Take

_PIECE = 12 * 2**18  # base64 takes three bytes, or four characters, at a time


def pack_take(take: Take) -> str:
    data = TAKE_FILE.to_bytes(take)
    return "".join(base64.b64encode(piece).decode() for piece in _pieces(data))


def unpack_take(text: str, owner: str, blend_file: str) -> Take:
    """A refusal names the `owner`. Footage is also looked for beside the .blend file, if that has been saved."""
    folder = Path(blend_file).parent if blend_file else None
    try:
        data = b"".join(map(base64.b64decode, _pieces(text)))
    except (TypeError, ValueError) as error:
        raise FootfallError(f"{owner}: the take that it holds is damaged") from error
    return TAKE_FILE.from_bytes(data, owner, folder)


def _pieces(whole: AnyStr) -> Iterator[AnyStr]:
    """base64 holds the GIL, for half a second on a long take. Between these, Blender's main thread gets its turn."""
    return (whole[start : start + _PIECE] for start in range(0, len(whole), _PIECE))
