"""What each verb does with files: one module a verb, between the command and the library."""
