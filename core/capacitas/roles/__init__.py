"""What each column is for, guessed for both jobs: from its content first, and its name second."""
