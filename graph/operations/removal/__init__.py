"""Recalling, erasing and pruning, as a caller asks for them."""
