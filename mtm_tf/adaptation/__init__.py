"""What `adapt` is made of: the policy gradient, its warm start, the guard and the call budget."""
