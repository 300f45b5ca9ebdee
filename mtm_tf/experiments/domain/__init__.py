"""What the Basque-Spanish experiments share: their data, training and translating."""
