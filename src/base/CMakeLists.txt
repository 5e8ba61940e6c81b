zou_layer(base)
