"""Events, which reach their subscribers by webhook (SEP-3415)."""
