# Dropout Q-functions (Hiraoka et al. 2022).
preset: paper
critic_dropout: 0.01
critic_layer_norm: true
actor_q: mean
updates_per_round: 20
actor_every: 20
