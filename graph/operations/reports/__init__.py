"""Analytics, metrics and savings, as a caller asks for them."""
