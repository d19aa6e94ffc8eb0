"""Prompt versions, and what their scores show."""
