"""What every layer uses and that knows nothing of graphs: files, text, threads, progress and compiling."""
