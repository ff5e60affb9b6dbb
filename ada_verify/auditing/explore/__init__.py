"""`explore`: finds the analyst that makes a mechanism's error largest, and tells its story."""
