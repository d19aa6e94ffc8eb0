"""Ways in from other tools. Each is thin: parse, call, render."""
