"""What one guest may use. docs/teaching.md lists these."""

LONGEST_NAME = 24  # cells
LARGEST_SCREEN = (240, 70)  # a larger terminal has margins
LONGEST_PASTE = 20_000  # characters
INPUT_BURST, INPUT_RATE = 24_000, 1_000  # bytes, and bytes a second once the burst is spent
UNSENT_BYTES = 64 * 2**10  # towards a guest or a guest's process, past which nothing more is queued
CPU_SECONDS = 600  # of a guest's own process
MEMORY_BYTES = 2**30
NICENESS = 19  # the lowest priority, so that the server and the presenter always come first
IDLE_SECONDS = 15 * 60  # after which a guest's own process may be given to someone who is waiting
LOGIN_SECONDS = 120
TRIES = 3  # codes on one connection
