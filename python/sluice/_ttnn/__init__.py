"""Runs ops on tensors that TT-NN owns. Nothing imports this until one is passed."""
