"""`npcompat fix`: finding the few statements of a program that must stay in double."""
