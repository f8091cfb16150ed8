"""What a project's accepted code suggests for new work: a scaffold of whole files, and a seed's signature."""
