steps: 100_000
warmup_steps: 2_000
hidden_sizes: [128, 128]
batch_size: 128
learning_rate: 1e-3
tau: 0.02
gamma: 0.995
n_step: 5
