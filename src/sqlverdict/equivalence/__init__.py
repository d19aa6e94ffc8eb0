"""The equivalence ladder: compare, prove, search."""
