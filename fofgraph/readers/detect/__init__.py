"""The first step: tells from the start of a file what format it has, and how its text is laid out."""
