# Randomized Ensembled Double Q-learning (Chen et al. 2021).
preset: paper
critics: 10
critic_subset: 2
actor_q: mean
updates_per_round: 20
actor_every: 20
