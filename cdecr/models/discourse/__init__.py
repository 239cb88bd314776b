"""RST discourse parsing: EDU segmentation, the top-down parser, and tree features of mention pairs."""
