import os

print(os.environ["TABLE"])
