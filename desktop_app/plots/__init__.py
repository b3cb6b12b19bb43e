"""The plots. Each can be hovered, copied and saved."""
