"""Dtype queries that follow the policy, accept every framework's dtypes, and are cached."""
