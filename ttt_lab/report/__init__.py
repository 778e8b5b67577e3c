"""From notebooks to the finished report. docs/architecture.md follows the steps."""
