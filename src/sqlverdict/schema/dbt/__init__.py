"""A dbt project's artifacts, read as a schema."""
