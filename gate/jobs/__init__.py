"""Whole jobs that the command line and the action share."""
