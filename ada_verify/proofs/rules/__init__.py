"""Rules derived from the kernel's own. Both the proof language and the search build on them."""
