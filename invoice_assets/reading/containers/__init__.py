"""Opening the files that hold other files. Each opener gives those that are directly inside, in their own order."""
