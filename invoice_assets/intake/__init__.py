"""What comes in: the inbox, downloads and the ERP's exports."""
