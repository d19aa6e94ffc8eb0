"""The third rung: generate tiny databases, run both queries, and shrink the first that separates them."""
