"""What the names in a query refer to, given a schema."""
