"""Helpers that know no task. Each module is imported by its name, so start-up loads only a few."""
