zou_layer(bytecode)
