# Only sustained pushes reach the flag, so the noise is correlated. The horizon keeps the flag in view.
steps: 20_000
warmup_steps: 3_000
eval_every: 2_500
hidden_sizes: [64, 64]
recent_share: 0
normalize_rewards: false
actor_layer_norm: false
critic_layer_norm: false
lr_halved_at: 10_000
actor_every: 1
alpha: 0.1
entropy_per_dim: -1
tau: 0.02
gamma: 0.999
n_step: 10
noise_correlation: 0.95
