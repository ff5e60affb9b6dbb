"""Private multiplicative weights: a public model answers, and is corrected when it is off."""
