"""Checking a student's learner by probing it. `ttt.check` leads here."""
