"""Making environments, and translating their spaces."""
