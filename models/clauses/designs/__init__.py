"""One module for each way of scoring sentences."""
