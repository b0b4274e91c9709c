"""What the participants of a study see."""
