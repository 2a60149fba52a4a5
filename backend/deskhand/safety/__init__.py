"""The gate that every call passes: profile, then the user's rules, then the call's effects."""
