"""Mechanisms with hidden state, and the proof of their privacy by shifting their noise."""
