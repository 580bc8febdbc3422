"""Pages as rows of cells, with the labels, numbers, dates and sentences in them."""
