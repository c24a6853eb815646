"""The members of `DEGRADATIONS`."""
