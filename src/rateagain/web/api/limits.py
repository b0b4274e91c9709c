"""Bounds on a request, far above real use. docs/api.md states them."""

MOST_HEAD_BYTES = 2**16
MOST_BODY_BYTES = 4 * 2**20
MOST_ROWS = 10_000
"""Of a batch of ratings, pairs or items, of a history, and of a list of ids."""
MOST_RESULTS = 1_000
MOST_QUESTIONS = 100
MOST_FILTERS = 100
"""Topics or properties to filter by, and properties in a batch of items."""
MOST_PARAMETERS = 1_000
MOST_TEXT_LENGTH = 20_000
MOST_SEARCH_LENGTH = 200
