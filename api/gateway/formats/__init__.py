"""What differs between the three APIs: what can be replayed in each, and how a replay is written."""
