"""Pixels to positioned lines, on the models that RapidOCR ships."""
