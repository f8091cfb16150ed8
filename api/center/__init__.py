"""The Control Center: static pages that call the API with a key in a header, and the way to sign in."""
