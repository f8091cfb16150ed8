"""The parts of `@reuse`: the wrapped function, its verifier, and the handling of one call."""
