# The usual failure is a policy that hovers. A long horizon and long returns make landing pay early.
steps: 100_000
warmup_steps: 2_000
hidden_sizes: [128, 128]
critic_layer_norm: true
batch_size: 128
learning_rate: 1e-3
actor_every: 2
tau: 0.02
gamma: 0.995
n_step: 10
