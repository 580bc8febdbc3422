"""Bytes to positioned lines."""
