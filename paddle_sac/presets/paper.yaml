# Textbook SAC: Haarnoja et al. 2018, "Soft Actor-Critic Algorithms and Applications".
hidden_sizes: [256, 256]
batch_size: 256
learning_rate: 3e-4
tau: 0.005
gamma: 0.99
alpha: 1.0
learn_alpha: true
entropy_per_dim: -1
n_step: 1
recent_share: 0
normalize_obs: false
normalize_rewards: false
cap_values: false
actor_layer_norm: false
critic_layer_norm: false
lr_schedule: constant
actor_every: 1
warmup_steps: 5_000
