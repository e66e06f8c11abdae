# The usual failure is a policy that hovers. Long returns and a quick target make landing pay early.
# Such returns are biased by old policies, so every row of a batch favours new experience.
# Ten episodes miss a policy that crashes once in twenty.
steps: 130_000
confirm_episodes: 40
warmup_steps: 2_000
recent_share: 1
hidden_sizes: [128, 128]
normalize_obs: false
normalize_rewards: false
learning_rate: 2e-3
lr_halved_at: 20_000
actor_every: 1
alpha: 1.0
alpha_lr: 1e-3
tau: 0.2
gamma: 0.995
n_step: 10
