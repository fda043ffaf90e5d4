"""Format version 2, which is written. Until it is released, it follows the package's classes.

A record here says what a file holds. Read from an object's attributes, it is ready to be written.
"""
