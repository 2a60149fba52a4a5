"""One adapter per wire protocol; vendors and models as data."""
