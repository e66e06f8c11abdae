# Learning runs behind the docs' tables. A variant's settings go over those that the study shares.
precision-lander:
  seeds: [0, 1, 2, 3, 4]
  goal: 200
  shared: {env: LunarLanderContinuous-v3, steps: 50_000}
  variants: &precisions
    bfloat16: {precision: bfloat16}
    float32: {precision: float32}

precision-cheetah:
  seeds: [0, 1, 2, 3, 4]
  shared: {env: HalfCheetah-v5, preset: paper, steps: 50_000, eval_episodes: 3}
  variants: *precisions

lander:
  seeds: [0, 1, 2]
  goal: 200
  variants:
    default: {env: LunarLanderContinuous-v2}

presets:
  seeds: [0]
  goal: -250
  shared: {env: Pendulum-v1, eval_every: 1000}
  variants:
    redq: {preset: redq, steps: 6_500}
    xirl: {preset: xirl, steps: 26_000, eval_video: false}
    tqc: {preset: tqc, steps: 5_000}
    droq: {preset: droq, steps: 6_500}
    paper: {preset: paper, steps: 12_000}
    parl: {preset: parl, steps: 17_000}
    dreamer: {preset: dreamer, steps: 12_000}
    border: {preset: border, steps: 100_000, eval_every: 10_000}
    mlpack: {preset: mlpack, steps: 12_000}

border:
  seeds: [0]
  goal: 200
  variants:
    border: {env: LunarLanderContinuous-v3, preset: border}
