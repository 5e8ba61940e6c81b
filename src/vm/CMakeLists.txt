find_library(BOOST_CONTEXT libboost_context.a REQUIRED)
zou_layer(vm ${BOOST_CONTEXT})
