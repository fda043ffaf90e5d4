"""What a capacity is learned from, and how its pairs are counted."""
