"""Helps people write a suite: starter files, new cases, editor schemas."""
