"""The steps between a file as it was exported and the rows and variables that are analysed."""
