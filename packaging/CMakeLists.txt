install(TARGETS zou DESTINATION bin)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME zou)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CONTRIBUTING.md ${PROJECT_SOURCE_DIR}/LICENSE
        DESTINATION share/doc/zou)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/zou)
install(CODE "set(zou \"$<TARGET_FILE:zou>\")
              set(scratch \"${CMAKE_CURRENT_BINARY_DIR}\")
              set(version ${PROJECT_VERSION})")
install(SCRIPT install.cmake)

# For debian/build.
get_property(libraries GLOBAL PROPERTY ZOU_LOADED_ON_FIRST_USE)
list(JOIN libraries "\n" libraries)
file(CONFIGURE OUTPUT loaded_on_first_use CONTENT "${libraries}\n")
file(CONFIGURE OUTPUT version CONTENT "${PROJECT_VERSION}\n")
