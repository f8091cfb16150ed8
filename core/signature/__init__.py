"""The structure of code files, without their content."""

from wellworn.core.signature.extraction import exports, extract
from wellworn.core.signature.model import Extraction, FileNote, Signature

__all__ = ["Extraction", "FileNote", "Signature", "exports", "extract"]
