"""The sliding-window ops: pooling and convolution."""

__all__: list[str] = []
