"""The pages behind the key."""
