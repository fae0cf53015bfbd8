"""Which features drive a trained model, and how each differs between the classes by itself."""
