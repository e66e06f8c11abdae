# The SAC of XIRL (Zakka et al. 2021).
preset: paper
hidden_sizes: [1024, 1024]
init: orthogonal
log_std_min: -5
log_std_max: 1
log_std_bound: tanh
learning_rate: 5e-5
alpha: 0.1
steps: 75_000
warmup_steps: 20_000
replay_size: 1_000_000
eval_episodes: 10
eval_every: 20_000
checkpoint_every: 50_000
log_every: 10_000
eval_video: true
cudnn_deterministic: true
