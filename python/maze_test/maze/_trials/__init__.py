"""The task `maze`: the classic scenarios, `wander`, and trials on a maze of your own."""
