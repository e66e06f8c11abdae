# The defaults of mlpack's TrainingConfig.
preset: paper
learning_rate: 0.01
target_every: 100
max_episode_steps: 200
warmup_steps: 0
grad_clip_value: 40
# These apply with --critic-head categorical.
atoms: 51
v_min: 0
v_max: 200
