"""What sqlverdict keeps on disk."""
