"""From a project to its manifest. Never deployed."""
