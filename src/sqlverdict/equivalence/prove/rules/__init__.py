"""The rewrites. Each returns None where it does not apply, and says when it is sound."""
