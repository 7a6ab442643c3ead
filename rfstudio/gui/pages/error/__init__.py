"""The Error page: how good the forest is, where it goes wrong, why it works, and what chance gives."""
