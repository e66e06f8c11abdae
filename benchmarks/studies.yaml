# Learning runs behind the docs' tables. A variant's settings go over those that the study shares.
precision-lander:
  seeds: [0, 1, 2, 3, 4]
  goal: 200
  shared:
    {<<: &plain {preset: paper, normalize_obs: true, n_step: 3, alpha: 0.2},
     env: LunarLanderContinuous-v3, steps: 60_000, warmup_steps: 2_000, hidden_sizes: [128, 128], batch_size: 128,
     learning_rate: 1e-3, tau: 0.02, gamma: 0.995, n_step: 5}
  variants: &precisions
    bfloat16: {precision: bfloat16}
    float32: {precision: float32}

precision-cheetah:
  seeds: [0, 1, 2, 3, 4]
  shared: {env: HalfCheetah-v5, preset: paper, steps: 50_000, eval_episodes: 3}
  variants: *precisions

lander:
  seeds: [40, 41, 42, 43, 44, 45, 46, 47, 48, 49]
  goal: 200
  score_best: true
  variants:
    default: {env: LunarLanderContinuous-v2}

lander-sbx:
  seeds: [0, 1, 2]
  shared: {env: LunarLanderContinuous-v3, stop_at_return: 200}
  variants:
    zoo:  # RL Zoo's tuned SAC, with its rate held constant
      steps: 250_000
      sbx: {learning_rate: 7.3e-4, tau: 0.01, learning_starts: 10_000, policy_kwargs: {net_arch: [400, 300]}}
    our-settings:  # with a constant rate, ours at 7,000 updates, and a short replay in place of recent_share
      steps: 130_000
      sbx:
        {learning_rate: 1.5e-3, tau: 0.2, gamma: 0.995, n_steps: 10, batch_size: 128, learning_starts: 2_000,
         target_entropy: -1, buffer_size: 40_000, policy_kwargs: {net_arch: [128, 128], layer_norm: true}}

presets:
  seeds: [0]
  goal: -250
  shared: {env: Pendulum-v1, eval_every: 1000}
  variants:
    redq: {preset: redq, steps: 6_000}
    xirl: {preset: xirl, steps: 24_000, eval_video: false}
    tqc: {preset: tqc, steps: 4_000}
    droq: {preset: droq, steps: 6_000}
    paper: {preset: paper, steps: 10_000}
    parl: {preset: parl, steps: 15_000}
    dreamer: {preset: dreamer, steps: 10_000}
    border: {preset: border, steps: 100_000, eval_every: 10_000}
    mlpack: {preset: mlpack, steps: 10_000}

border:
  seeds: [0]
  goal: 200
  variants:
    border: {env: LunarLanderContinuous-v3, preset: border}

observations:
  seeds: &three [0, 1, 2]
  goal: -0.1
  variants:
    cue: {<<: *plain, env: "tests.tasks:Cue-v0", steps: 4_000, warmup_steps: 1_000, eval_every: 500, eval_episodes: 100}

pixels:
  seeds: *three
  metric: success_rate
  goal: 0.9
  shared: &small {<<: *plain, hidden_sizes: [64, 64], learning_rate: 1e-3, warmup_steps: 1_000, eval_every: 1_000}
  variants:
    reach:
      {env: "tests.tasks:PixelReach-v0", steps: 12_000, gamma: 0.9, tau: 0.02, alpha: 0.05, batch_size: 64,
       cnn_multiplier: 8, image_shift: 1, eval_episodes: 30}

discrete-cartpole:
  seeds: *three
  variants:
    cartpole: {env: CartPole-v1, steps: 100_000, stop_at_return: 475}

discrete-lander:
  seeds: *three
  variants:
    lander: {env: LunarLander-v3, stop_at_return: 200}

memory:
  seeds: *three
  shared: {<<: *small, batch_size: 128, gru_units: 32, tau: 0.02}
  variants:
    pendulum-recurrent:
      {env: "tests.tasks:BlindPendulum-v0", steps: 30_000, stop_at_return: -250, recurrent: true,
       gamma: 0.98, learning_rate: 2e-3, burn_in: 4}
    pendulum-plain:
      {env: "tests.tasks:BlindPendulum-v0", steps: 15_000, stop_at_return: -250, gamma: 0.98, learning_rate: 2e-3}
    recall-recurrent: {env: "tests.tasks:Recall-v0", steps: 5_000, stop_at_return: 1, eval_episodes: 100, recurrent: true}
    recall-plain: {env: "tests.tasks:Recall-v0", steps: 5_000, stop_at_return: 1, eval_episodes: 100}

goals:
  seeds: *three
  metric: success_rate
  goal: 0.95
  shared: {<<: *small, env: "gymnasium_robotics:FetchReach-v4", steps: 4_000, gamma: 0.95, eval_episodes: 20}
  variants:
    hindsight: {}
    plain: {hindsight: "off"}

exploration:
  seeds: *three
  shared:
    {<<: *plain, env: MountainCarContinuous-v0, steps: 50_000, stop_at_return: 90, hidden_sizes: [64, 64], batch_size: 128,
     learning_rate: 1e-3, eval_every: 10_000}  # not at the warm-up's end: an untrained policy can be lucky
  variants:
    correlated-noise: {noise_correlation: 0.95}
    curiosity: {curiosity: 0.3, n_step: 10}
    plain: {}

pendulum:
  seeds: *three
  goal: -160
  score_best: true
  variants:
    default: {env: Pendulum-v1}

mountain-car:
  seeds: *three
  goal: 90
  score_best: true
  variants:
    default: {env: MountainCarContinuous-v0}

bipedal:
  seeds: *three
  goal: 300
  score_best: true
  variants:
    default: {env: BipedalWalker-v3}

mujoco:
  seeds: [30, 31, 32]
  shared: {steps: 300_000, eval_every: 25_000}
  variants:
    HalfCheetah-v4: {env: HalfCheetah-v4}
    Hopper-v4: {env: Hopper-v4}
    Walker2d-v4: {env: Walker2d-v4}
    Ant-v4: {env: Ant-v4}

# Nothing was tuned on the first four tasks. cap_values was added for InvertedPendulum, and alpha chosen on Pusher.
held-out:
  seeds: *three
  shared: {steps: 20_000, eval_every: 2_500}
  variants:
    InvertedDoublePendulum-v5: {env: InvertedDoublePendulum-v5}
    InvertedDoublePendulum-v5-paper: {env: InvertedDoublePendulum-v5, preset: paper}
    Reacher-v5: {env: Reacher-v5}
    Reacher-v5-paper: {env: Reacher-v5, preset: paper}
    Humanoid-v5: {env: Humanoid-v5}
    Humanoid-v5-paper: {env: Humanoid-v5, preset: paper}
    Swimmer-v5: {env: Swimmer-v5}
    Swimmer-v5-paper: {env: Swimmer-v5, preset: paper}
    InvertedPendulum-v5: {env: InvertedPendulum-v5}
    InvertedPendulum-v5-paper: {env: InvertedPendulum-v5, preset: paper}
    InvertedPendulum-v5-uncapped: {env: InvertedPendulum-v5, cap_values: false}
    Pusher-v5: {env: Pusher-v5}
    Pusher-v5-paper: {env: Pusher-v5, preset: paper}

ablation:
  seeds: [20, 21]
  shared: {env: HalfCheetah-v4, steps: 50_000, eval_episodes: 3, cap_values: false}
  variants:
    base: {}
    no LayerNorm: {actor_layer_norm: false, critic_layer_norm: false}
    raw observations: {normalize_obs: false}
    raw rewards: {normalize_rewards: false}
    alpha from 1: {alpha: 1.0}
    lower entropy: {entropy_per_dim: -1}
    lower rate and tau: {learning_rate: 3e-4, lr_schedule: constant, tau: 0.005}
    uniform replay: {recent_share: 0}
    no delay of the actor: {actor_every: 1}
    two updates a step: {updates_per_round: 2}
    3-step returns: {n_step: 3}
    quantile critics: {critic_head: quantile}
