"""The keys and dialogs with which a person changes a rule, on whichever page shows it."""
