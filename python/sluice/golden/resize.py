"""The ops that resample images and volumes."""

__all__: list[str] = []
