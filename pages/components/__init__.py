"""What the pages share: state, background work, safe text and widgets."""
