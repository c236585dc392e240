"""Results as terminal text, JSON, Markdown and HTML. Nothing here computes a result."""
