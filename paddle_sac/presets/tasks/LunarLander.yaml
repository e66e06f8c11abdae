steps: 200_000
warmup_steps: 2_000
hidden_sizes: [128, 128]
normalize_rewards: false
actor_layer_norm: false
batch_size: 64
alpha: 0.2
tau: 0.02
gamma: 0.995
n_step: 5
