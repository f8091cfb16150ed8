"""What admins do: keys, policy, deprecation, backups, and the trail that these leave."""
