"""Code shared by verbs that converts a frame's columns to kernel inputs."""
