"""`wellworn learn`: a repository's families of sibling files, recorded as accepted runs."""
