"""The theorem that a program is private: its statement, and its assembly from the general rules."""
