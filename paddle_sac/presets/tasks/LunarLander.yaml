# The continuous lander's tuning, with these changes.
env: LunarLanderContinuous
steps: 300_000
actor_every: 2
noise_correlation: 0
