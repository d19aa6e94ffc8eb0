"""Worker processes that can be killed: the only hard limit on time and memory."""
