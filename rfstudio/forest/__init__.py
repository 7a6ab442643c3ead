"""The engine: grows forests, keeps their out-of-bag record, predicts, and measures proximity."""
