"""The data that flows through Footfall, as frozen dataclasses of arrays. It holds no processing."""
