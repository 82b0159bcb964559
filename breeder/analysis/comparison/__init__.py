"""One experiment under several conditions: running them, and comparing what came out."""
