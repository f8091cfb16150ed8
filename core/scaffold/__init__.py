"""Builds a scaffold (draft files for new work) and a seed's signature from a project's accepted code.

- Sibling: an accepted run with files, of the same kind as the new work.
- Voters: the siblings whose inputs are nearest to the work's, each with a weight.
- Member: an import, declaration, statement or entry on lines of its own. Voters decide which to keep.
- Item: an element of a list in the input, such as a field. A flag is a scalar value in the input.

Start with `building`, then `merging`.
"""
