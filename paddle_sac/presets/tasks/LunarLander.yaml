# The usual failure is a policy that hovers. A long horizon and long returns make landing pay early,
# and a temperature that starts high and cools slowly keeps the lander trying the ground.
steps: 300_000
warmup_steps: 1_000
replay_size: 50_000
hidden_sizes: [128, 128]
recent_share: 0
normalize_rewards: false
actor_layer_norm: false
lr_halved_at: 40_000
alpha: 1.0
alpha_lr: 1e-4
tau: 0.2
gamma: 0.998
n_step: 10
