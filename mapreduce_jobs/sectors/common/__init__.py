"""What a sector is, and the tools that any sector's rules use."""
