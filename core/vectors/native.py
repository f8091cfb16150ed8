"""ONNX Runtime and USearch. Import them only from here, since how they load matters.

ONNX Runtime reports usage unless the variable below is set first. And USearch's Linux wheel carries a C++
runtime of its own: if it loads first, importing ONNX Runtime ends the process with a segmentation fault.
"""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime  # type: ignore[import-untyped]

# isort: split
from usearch.compiled import MetricKind
from usearch.index import Index, search

onnxruntime.disable_telemetry_events()

__all__ = ["Index", "MetricKind", "onnxruntime", "search"]
