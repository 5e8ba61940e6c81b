// Blocks of bytes by key, in one file of bounded size that any number of processes use at once.
#pragma once

#include "base/descriptor.h"

#include <cstdint>
#include <span>

namespace zou {

/// It may forget any block at any time, but whatever happens to the file, it never gives a wrong one.
class BlockCache {
public:
    /// A hash.
    struct Key {
        uint64_t low, high;

        bool operator==(const Key&) const = default;
    };

    /// The file is cut down to `capacity` bytes, of which it uses 2 GiB at most.
    BlockCache(Descriptor file, uint64_t capacity);

    /// A copy in permanent memory, or nothing.
    std::span<const std::byte> find(Key key);
    void add(Key key, std::span<const std::byte> block);

private:
    struct Entry {
        uint64_t seal; ///< Of the key and the place, so that nothing is allocated for a damaged size.
        uint64_t checksum;
        uint32_t offset, size;

        uint64_t seal_for(Key key) const { return key.low ^ (uint64_t{offset} << 32 | size); }
        bool has(Key key) const { return seal == seal_for(key); }
    };
    struct Bucket;

    uint32_t offset_of_bucket(uint64_t number) const;
    Bucket read_bucket(uint32_t offset) const;
    std::span<const std::byte> read_block(Entry entry, Key key);
    bool write_at(uint32_t offset, std::span<const std::byte> head, std::span<const std::byte> rest = {});

    Descriptor file_;
    uint32_t capacity_;
    uint32_t bucket_count_;
    bool is_writable_ = true;
    Entry following_{}; ///< What lies after the block that was read last.
};

} // namespace zou
