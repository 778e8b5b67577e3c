"""Any small game: from a page of rules to arrays, boards, the solver and the exact judge."""
