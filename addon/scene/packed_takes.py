"""A take as a text that a custom property can hold: the bytes of a .take file, in base64."""

import base64
from pathlib import Path

from ...core.base.errors import FootfallError
from ...core.formats.takefile import TAKE_FILE
from ...core.model.take import Take


def pack_take(take: Take) -> str:
    return base64.b64encode(TAKE_FILE.to_bytes(take)).decode()


def unpack_take(text: str, owner: str, blend_file: str) -> Take:
    """A refusal names the `owner`. Footage is also looked for beside the .blend file, if that has been saved."""
    folder = Path(blend_file).parent if blend_file else None
    try:
        data = base64.b64decode(text)
    except (TypeError, ValueError) as error:
        raise FootfallError(f"{owner}: the take that it holds is damaged") from error
    return TAKE_FILE.from_bytes(data, owner, folder)
