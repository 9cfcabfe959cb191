"""Frozen records: what a user makes, looks at and saves."""
