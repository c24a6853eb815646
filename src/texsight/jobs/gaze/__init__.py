"""Jobs on eye trackers' recordings."""
