"""Results as sentences, tables and chart descriptions. Nothing here draws."""
