"""What commands read: options and files."""
