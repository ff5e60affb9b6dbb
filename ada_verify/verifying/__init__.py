"""`verify`: proves that a mechanism's own code is private against every analyst."""
