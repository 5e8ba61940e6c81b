# Static system libraries: loading shared ones would multiply start-up time.
zou_layer(ext -l:libpcre2-8.a -l:libssl.a -l:libcrypto.a -l:libcrypt.a -l:libargon2.a -l:libdeflate.a -l:libgmp.a -l:libnettle.a -l:librhash.a -l:libz.a -l:libxxhash.a -l:libedit.a -l:libtinfo.a -l:libbsd.a -l:libmd.a)

include(${PROJECT_SOURCE_DIR}/cmake/shared_libraries.cmake)
zou_load_on_first_use(zou_ext bz2 icui18n icuuc magic mariadb onig pq sqlite3 zip)
zou_load_on_first_use(zou_ext curl sodium)

# libxml2 is linked in, since its shared library brings ICU and libstdc++ and takes a millisecond to load.
# src/ext/libxml/library.cpp says why one of its calls is wrapped.
file(STRINGS /usr/include/unicode/uvernum.h icu_version REGEX "^#define U_ICU_VERSION_MAJOR_NUM")
string(REGEX MATCH "[0-9]+" icu_version "${icu_version}")
target_link_libraries(zou_ext PUBLIC -l:libxml2.a -l:liblzma.a -Wl,--wrap=ucnv_open_${icu_version})
file(GLOB_RECURSE xml_sources CONFIGURE_DEPENDS libxml/*.cpp dom/*.cpp simplexml/*.cpp xml/*.cpp xmlreader/*.cpp
     xmlwriter/*.cpp)
set_source_files_properties(${xml_sources} PROPERTIES COMPILE_OPTIONS "-isystem/usr/include/libxml2")

# Dates far out of range wrap around, as in PHP.
file(GLOB date_sources CONFIGURE_DEPENDS date/*.cpp)
set_source_files_properties(${date_sources} PROPERTIES COMPILE_OPTIONS -fwrapv SKIP_PRECOMPILE_HEADERS ON)
