"""Raised whenever the same reading would give another invoice, so that cached extractions are made again."""

EXTRACTOR_VERSION: int = 7
