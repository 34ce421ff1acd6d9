"""The parts of scripts/validate, and what they share."""
