"""The user interface. Each part imports only those before it: properties, operators, panels, registration."""
