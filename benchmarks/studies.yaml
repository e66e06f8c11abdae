# Learning runs behind the docs' tables. A variant's settings go over those that the study shares.
precision-lander:
  seeds: [0, 1, 2, 3, 4]
  goal: 200
  shared: {env: LunarLanderContinuous-v3, steps: 60_000}
  variants: &precisions
    bfloat16: {precision: bfloat16}
    float32: {precision: float32}

precision-cheetah:
  seeds: [0, 1, 2, 3, 4]
  shared: {env: HalfCheetah-v5, preset: paper, steps: 50_000, eval_episodes: 3}
  variants: *precisions
