"""The parts of gap filling. `analyses.imputation` puts them together."""
