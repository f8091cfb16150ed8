"""A digest of a function's code and of everything that it can read, so that a change stops reuse."""
