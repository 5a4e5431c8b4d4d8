"""The method of "Let's Verify Step by Step", as a library that needs no server.

Only `activelearn.models` imports torch. Everything else is plain data in, plain data out.
"""
