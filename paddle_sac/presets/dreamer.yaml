# DreamerV3's networks and critic (Hafner et al. 2023), with no world model.
preset: paper
model_size: XS
symlog_obs: auto
critic_head: two_hot
