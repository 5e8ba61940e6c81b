# Static system libraries: loading shared ones would multiply start-up time.
zou_layer(ext -l:libpcre2-8.a -l:libcrypto.a -l:libcrypt.a -l:libargon2.a -l:libdeflate.a -l:libgmp.a -l:libnettle.a -l:librhash.a -l:libz.a -l:libxxhash.a -l:libedit.a -l:libtinfo.a -l:libbsd.a -l:libmd.a)
