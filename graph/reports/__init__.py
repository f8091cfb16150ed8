"""The analytics, the metrics and the stream of events, with the sums behind them."""
