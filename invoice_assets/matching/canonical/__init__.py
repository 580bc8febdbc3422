"""One invoice at a time: what it says once corrected, who sent it, and what is wrong with it alone."""
