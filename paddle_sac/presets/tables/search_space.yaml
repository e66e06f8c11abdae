# What `paddle-sac tune` varies: a list of choices, or a range that is searched on a log scale.
learning_rate: {low: 2e-4, high: 3e-3}
tau: {low: 0.005, high: 0.2}
gamma: [0.95, 0.98, 0.99, 0.995]
n_step: [1, 3, 5, 10]
recent_share: [0, 0.5]
entropy_per_dim: [-1, -0.5, 0]
batch_size: [64, 128, 256]
hidden_sizes: [[64, 64], [128, 128], [256, 256]]
actor_every: [1, 2, 3]
critic_layer_norm: [true, false]
noise_correlation: [0, 0.9]
