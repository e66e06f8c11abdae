# Truncated Quantile Critics (Kuznetsov et al. 2020).
preset: paper
critic_head: quantile
critics: 5
critic_width: 512
critic_depth: 3
quantiles: 25
drop_quantiles: 2
actor_q: mean
warmup_steps: 256
warmup_actions: policy
