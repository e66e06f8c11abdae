# The discrete lander takes the continuous one's tuning.
env: LunarLanderContinuous
