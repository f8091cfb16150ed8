"""Running and reaching a server process."""
