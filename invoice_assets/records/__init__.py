"""What cannot be rebuilt: originals, arrivals, remembered rows, decisions and export batches."""
