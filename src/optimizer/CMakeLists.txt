zou_layer(optimizer)
