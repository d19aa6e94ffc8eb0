"""What is known of the data, beyond what is declared."""
