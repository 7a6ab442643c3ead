"""What the text in a column means: numbers, dates, categories or gaps."""
