# One program for each op.
