"""The database: a log of answers, the catalogue and the saved model."""
