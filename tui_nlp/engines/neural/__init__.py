"""Neural networks: a tensor autodiff, an optimiser, and the models built on them."""
