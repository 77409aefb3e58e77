"""Other servers that the daemon meets, real and made up."""
