"""The code of the companion volume, a folder for each study. See docs/studies.md."""
