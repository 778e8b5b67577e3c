"""A whole class: from the course site's zip to the gradebook. docs/teaching.md describes it."""
