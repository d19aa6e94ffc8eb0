"""The seam between sqlverdict and a language model."""
