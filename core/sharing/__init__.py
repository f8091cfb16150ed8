"""What tenants and peers share, and how it is signed."""
