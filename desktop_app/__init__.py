"""The Qt window. It draws what the core computes, and holds no statistics."""
