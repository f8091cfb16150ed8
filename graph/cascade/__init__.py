"""The parts of a match: what is proposed, what is decided, and why."""
