"""Reading SQL: intake, extraction from replies, and name resolution."""
