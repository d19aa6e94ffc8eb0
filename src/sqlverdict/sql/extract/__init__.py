"""Extract the final SQL from a model's reply."""

from sqlverdict.sql.extract.answer import Extracted, extract_sql

__all__ = ["Extracted", "extract_sql"]
