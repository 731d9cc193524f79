"""Golden Gate: a regression gate for LLM products."""
