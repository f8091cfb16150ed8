"""Pure rules: hashes, signatures, constraints, templates and trust. No I/O."""
