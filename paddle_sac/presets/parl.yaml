# PARL's SAC example.
preset: paper
alpha: 0.2
learn_alpha: false
warmup_steps: 10_000
replay_size: 1_000_000
log_std_min: -20
log_std_max: 2
log_std_bound: clip
