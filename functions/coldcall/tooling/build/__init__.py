"""From a compiled project to the folder that is deployed."""
