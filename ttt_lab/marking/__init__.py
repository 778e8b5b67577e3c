"""From what was measured to points, and from points to a course site. See docs/marks.md."""
