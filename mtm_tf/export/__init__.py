"""Models in forms that run without mtm_tf."""
