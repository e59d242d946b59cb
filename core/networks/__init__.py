"""The pretrained networks that look at pictures, their files and their runtime."""
