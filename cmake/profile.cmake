# Profile-guided optimisation. ZOU_PROFILE is "generate" for the instrumented build, or the file that training wrote.

# Without this, indirect calls would be counted, and the handlers' tail calls turned into chains of comparisons.
set(no_value_profiles "SHELL:-mllvm -disable-vp")

if(ZOU_PROFILE STREQUAL "generate")
  add_compile_options(-fprofile-generate ${no_value_profiles})
  add_link_options(-fprofile-generate)
elseif(EXISTS "${ZOU_PROFILE}")
  # Functions that have changed since the training are compiled as if there were no profile.
  add_compile_options(-fprofile-use=${ZOU_PROFILE} ${no_value_profiles} -Wno-backend-plugin)
  # Users run much that the training seldom does, so only what it never ran is cold, and no code is slowed to save space.
  foreach(option -profile-summary-cold-count=0 -pgso=false)
    add_compile_options("SHELL:-mllvm ${option}")
    add_link_options(-Wl,-mllvm=${option})
  endforeach()
  # What runs often lies together, so that a short run maps few pages of the executable.
  cmake_path(REPLACE_EXTENSION ZOU_PROFILE order OUTPUT_VARIABLE order)
  add_link_options(-Wl,--symbol-ordering-file=${order} -Wl,--no-warn-symbol-ordering
                   -Wl,-mllvm=-use-source-filename-for-promoted-locals)
  # A new profile rebuilds everything.
  file(MD5 ${ZOU_PROFILE} digest)
  add_compile_definitions(ZOU_PROFILE_DIGEST=${digest})
endif()
