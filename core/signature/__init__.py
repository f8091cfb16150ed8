"""Extracts a signature: the declarations, imports and routes of code files, without bodies or literals.

Names that came from the work become placeholders such as `${input.entity|pascal}`, so code for different
entities has the same signature. A member is one string in the set by which signatures are compared; the
surface is the members that are exports, public methods or routes. Start with `extraction`.
"""

from wellworn.core.signature.extraction import exports, extract
from wellworn.core.signature.model import Extraction, FileNote, Signature

__all__ = ["Extraction", "FileNote", "Signature", "exports", "extract"]
