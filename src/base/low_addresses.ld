/* Leaves a hole of 1 GiB in the executable, for permanent.cpp. The byte after it makes the kernel start malloc's heap
   above it. */
SECTIONS {
  zou_free_addresses = 256M;
  .after_free_addresses 1280M : AT(1280M) { BYTE(0) }
} INSERT AFTER .bss;
