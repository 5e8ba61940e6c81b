zou_layer(inspect)
