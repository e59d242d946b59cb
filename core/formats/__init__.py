"""Reading and writing files: takes and what they are exported as, cameras, gait models and previews."""
