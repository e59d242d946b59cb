"""OpenVINO, without its telemetry. Import it from here."""

import sys
from functools import cache
from typing import Any

# OpenVINO's model converter, which we do not use, is what loads its telemetry. OpenVINO imports without it.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
import openvino as ov  # noqa: E402
import openvino.opset13 as ops  # noqa: E402

__all__ = ["core", "ops", "ov"]


@cache
def core() -> Any:
    return ov.Core()
