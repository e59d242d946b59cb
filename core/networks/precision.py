"""The user's choice of the networks' number format."""

import os

from ..base.errors import FootfallError

_VARIABLE = "FOOTFALL_PRECISION"
_PRECISIONS = {"f32": "f32", "fp32": "f32", "float32": "f32", "bf16": "bf16", "bfloat16": "bf16"}  # to OpenVINO's name


def named_precision() -> str | None:
    named = os.environ.get(_VARIABLE, "").strip()
    if named and named.lower() not in _PRECISIONS:
        raise FootfallError(f"{_VARIABLE} must be f32 or bf16, not {named!r}")
    return _PRECISIONS.get(named.lower())
