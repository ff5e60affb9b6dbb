"""No mechanism answers many more than n^2 adaptive queries: the fingerprinting lower bound."""
