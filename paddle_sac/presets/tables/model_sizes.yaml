# What --model-size sets: DreamerV3's block and its table of sizes.
block: {activation: silu, actor_layer_norm: true, critic_layer_norm: true, dense_encoder: true}
sizes:
  nano: {hidden_sizes: [16], cnn_multiplier: 2, gru_units: 16}
  micro: {hidden_sizes: [32], cnn_multiplier: 4, gru_units: 32}
  mini: {hidden_sizes: [64], cnn_multiplier: 8, gru_units: 64}
  XXS: {hidden_sizes: [128], cnn_multiplier: 16, gru_units: 128}
  XS: {hidden_sizes: [256], cnn_multiplier: 24, gru_units: 256}
  S: {hidden_sizes: [512, 512], cnn_multiplier: 32, gru_units: 512}
  M: {hidden_sizes: [640, 640, 640], cnn_multiplier: 48, gru_units: 1024}
  L: {hidden_sizes: [768, 768, 768, 768], cnn_multiplier: 64, gru_units: 2048}
  XL: {hidden_sizes: [1024, 1024, 1024, 1024, 1024], cnn_multiplier: 96, gru_units: 4096}
