"""Measures every target; see __main__."""
