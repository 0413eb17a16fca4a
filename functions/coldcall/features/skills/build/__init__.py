"""From a skill's folder to its entries."""
