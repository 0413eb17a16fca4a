import os

os.environ["TABLE"]
