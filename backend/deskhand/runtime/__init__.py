"""Wires the parts into a running agent. Front ends call this."""
