"""Format version 3, which is written. Freeze it before changing a class that it embeds.

A record here says what a file holds. Read from an object's attributes, it is ready to be written.
"""
