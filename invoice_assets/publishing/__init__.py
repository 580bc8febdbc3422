"""Generations, the report, the workbook and export batches."""
