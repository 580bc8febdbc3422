"""Handing cleared invoices to the ERP, once each."""

from invoice_assets.publishing.export.batches import export_cleared, void_batch, write_batch
from invoice_assets.publishing.export.delivery import batch_folder

__all__ = ["batch_folder", "export_cleared", "void_batch", "write_batch"]
