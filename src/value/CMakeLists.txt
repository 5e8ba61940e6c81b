zou_layer(value)
