"""Did a change help? Two runs of one suite, held against each other case by case."""
