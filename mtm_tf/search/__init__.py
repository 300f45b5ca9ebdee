"""Greedy, sampling and beam search over a step function. Shapes are named in layers/tensors.py."""
