# The continuous lander's tuning, with these changes.
env: LunarLanderContinuous
steps: 200_000
batch_size: 64
n_step: 5
