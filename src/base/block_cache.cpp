// The file is a cursor, a hash table, and a ring of blocks in which the newest overwrite the oldest.
//
// A writer moves the cursor, writes the block, and then its entry in the table. Nobody takes a lock or waits. A reader
// checks its own copy of a block against the entry's checksum, so a race, a crash or damage only loses blocks.
//
// Each block follows a copy of its entry. Programs mostly ask for blocks in the order in which they were added, so a
// reader takes the next entry along with each block, and then seldom needs the table.
//
// A file for each block would make the first run pay for hundreds of new inodes. A mapping would let whoever changes
// or truncates the file reach into running processes.
#include "base/block_cache.h"

#include "base/permanent.h"

#include <algorithm>
#include <array>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace zou {

namespace {

using Cursor = uint32_t;

constexpr uint64_t largest_capacity = uint64_t{1} << 31;
constexpr uint32_t capacity_for_each_bucket = 64 << 10;

uint64_t checksum_of(std::span<const std::byte> block, BlockCache::Key key) {
    return XXH3_64bits(block.data(), block.size()) ^ key.high;
}

/// To write beyond it would kill the process.
uint64_t limit_on_file_size() {
    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    return limit.rlim_cur;
}

std::span<const std::byte> bytes_of(const auto& object) { return std::as_bytes(std::span(&object, 1)); }

} // namespace

struct BlockCache::Bucket : std::array<Entry, 8> {};

BlockCache::BlockCache(Descriptor file, uint64_t capacity)
    : file_(std::move(file)), capacity_(static_cast<uint32_t>(std::min(capacity, largest_capacity))),
      bucket_count_(capacity_ / capacity_for_each_bucket + 1) {
    if (struct stat status{}; fstat(file_.number(), &status) == 0 && status.st_size > capacity_)
        is_writable_ = ftruncate(file_.number(), capacity_) == 0;
}

uint32_t BlockCache::offset_of_bucket(uint64_t number) const {
    return static_cast<uint32_t>(sizeof(Cursor) + number * sizeof(Bucket));
}

BlockCache::Bucket BlockCache::read_bucket(uint32_t offset) const {
    Bucket bucket{};
    return pread(file_.number(), &bucket, sizeof bucket, offset) > 0 ? bucket : Bucket{};
}

bool BlockCache::write_at(uint32_t offset, std::span<const std::byte> head, std::span<const std::byte> rest) {
    const iovec parts[] = {{const_cast<std::byte*>(head.data()), head.size()},
                           {const_cast<std::byte*>(rest.data()), rest.size()}};
    return is_writable_ =
               pwritev(file_.number(), parts, std::size(parts), offset) == std::ssize(head) + std::ssize(rest);
}

std::span<const std::byte> BlockCache::read_block(Entry entry, Key key) {
    if (!entry.has(key)) return {};
    const std::span block(static_cast<std::byte*>(allocate_permanent(entry.size)), entry.size);
    const iovec parts[] = {{block.data(), block.size()}, {&following_, sizeof following_}};
    const bool is_whole = preadv(file_.number(), parts, std::size(parts), entry.offset) >= std::ssize(block);
    return is_whole && checksum_of(block, key) == entry.checksum ? block : block.first(0);
}

std::span<const std::byte> BlockCache::find(Key key) {
    if (const auto block = read_block(following_, key); !block.empty()) return block;
    for (const Entry& entry : read_bucket(offset_of_bucket(key.high % bucket_count_)))
        if (const auto block = read_block(entry, key); !block.empty()) return block;
    return {};
}

void BlockCache::add(Key key, std::span<const std::byte> block) {
    const uint32_t ring_start = offset_of_bucket(bucket_count_);
    const size_t size = sizeof(Entry) + block.size();
    if (!is_writable_ || ring_start + size > capacity_) return;
    Cursor start = 0;
    if (pread(file_.number(), &start, sizeof start, 0) < 0 || start < ring_start || start + size > capacity_)
        start = ring_start;
    const auto end = static_cast<Cursor>(start + size);
    Entry entry{0, checksum_of(block, key), static_cast<uint32_t>(start + sizeof(Entry)),
                static_cast<uint32_t>(block.size())};
    entry.seal = entry.seal_for(key);
    if (end > limit_on_file_size() || !write_at(0, bytes_of(end)) || !write_at(start, bytes_of(entry), block)) return;

    const uint32_t offset = offset_of_bucket(key.high % bucket_count_);
    const Bucket bucket = read_bucket(offset);
    // The subtraction wraps for blocks of the lap before, which are the oldest.
    const auto age = [&](const Entry& old) { return std::tuple(old.has(key), old.size == 0, end - old.offset); };
    const auto oldest = static_cast<uint32_t>(std::ranges::max_element(bucket, {}, age) - bucket.begin());
    write_at(offset + oldest * sizeof(Entry), bytes_of(entry));
}

} // namespace zou
