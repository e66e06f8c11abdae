# With a long horizon or little entropy, the fall's penalty teaches the walker to stand still.
steps: 150_000
eval_every: 10_000
recent_share: 0
normalize_rewards: false
alpha: 0.05
tau: 0.02
gamma: 0.98
n_step: 3
