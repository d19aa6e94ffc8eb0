"""What several checks need to know about a query and its data."""
