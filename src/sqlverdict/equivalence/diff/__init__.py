"""Does a rewritten or translated query mean the same as the one it replaces?"""
