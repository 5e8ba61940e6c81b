zou_layer(runtime)
