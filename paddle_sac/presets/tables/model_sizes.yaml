# What --model-size sets: DreamerV3's block and its table of sizes.
block: {activation: silu, actor_layer_norm: true, critic_layer_norm: true, dense_encoder: true}
sizes:
  nano: {hidden_sizes: [16]}
  micro: {hidden_sizes: [32]}
  mini: {hidden_sizes: [64]}
  XXS: {hidden_sizes: [128]}
  XS: {hidden_sizes: [256]}
  S: {hidden_sizes: [512, 512]}
  M: {hidden_sizes: [640, 640, 640]}
  L: {hidden_sizes: [768, 768, 768, 768]}
  XL: {hidden_sizes: [1024, 1024, 1024, 1024, 1024]}
