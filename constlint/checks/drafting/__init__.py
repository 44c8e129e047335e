"""Checks that read a constitution's text, and need no model."""
