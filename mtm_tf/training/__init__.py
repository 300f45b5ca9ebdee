"""Training: `fit`, the step on every device, and what makes a run resumable."""
