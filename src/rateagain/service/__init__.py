"""The live system: the store, the current model and its refits."""
