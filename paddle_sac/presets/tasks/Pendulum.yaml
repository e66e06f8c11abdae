steps: 8_000
warmup_steps: 400
eval_every: 1_000
hidden_sizes: [128, 128]
recent_share: 0
normalize_rewards: false
actor_layer_norm: false
critic_layer_norm: false
learning_rate: 3e-3
lr_halved_at: 3_000
actor_every: 1
alpha: 0.2
entropy_per_dim: -1
tau: 0.05
