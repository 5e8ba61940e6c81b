# Makes the sources below the current folder the library zou_<name>, linked with the given system libraries.
# The global property ZOU_LAYERS lists these libraries for the executables.
function(zou_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(zou_${name} OBJECT ${sources})
  target_link_libraries(zou_${name} PUBLIC ${ARGN})
  set_property(GLOBAL APPEND PROPERTY ZOU_LAYERS zou_${name})
endfunction()
