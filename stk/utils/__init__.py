"""Parameter checks, memory, the offline switch, threads and clusters, and timing."""
