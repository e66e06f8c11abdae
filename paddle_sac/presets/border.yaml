# The LunarLander example of border, a Rust library.
preset: paper
num_envs: 4
hidden_sizes: [64, 64]
critics: 1
critic_loss: smooth_l1
alpha: 0.5
learn_alpha: false
tau: 0.001
batch_size: 128
warmup_steps: 1_000
replay_size: 100_000
update_every: 4
updates: 200_000
eval_episodes: 5
eval_every: 40_000  # 10,000 updates
max_episode_steps: 1000
