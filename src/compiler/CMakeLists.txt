zou_layer(compiler)
