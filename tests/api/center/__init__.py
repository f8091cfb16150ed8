"""A package, so that the shared browser closes when these tests end."""
