"""What a run is evidence for, and how patterns and templates follow their evidence."""
