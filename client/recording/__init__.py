"""How the decorator and threads use the server: short timeouts, and runs sent in the background."""
