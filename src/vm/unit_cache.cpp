#include "vm/unit_cache.h"

#include "base/block_cache.h"
#include "base/build_id.h"
#include "base/private_file.h"
#include "runtime/exchange.h"
#include "runtime/request.h"
#include "runtime/settings.h"
#include "vm/request.h"

#include <algorithm>
#include <unordered_map>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace zou {

void (*on_unit_compiled)(const Unit&) = nullptr;

struct UnitVersions {
    const Unit* first = nullptr;
    uint32_t* used = allocate_request_slots<uint32_t>(); ///< How many of them this request has used up.
    bool can_run_again = false;
    std::vector<const Unit*> others;
};

namespace {

using Key = BlockCache::Key;

struct KeyHash {
    size_t operator()(Key key) const noexcept { return key.low; }
};

/// So that code that is included or evaluated again is lowered and profiled once.
[[clang::no_destroy]] std::unordered_map<Key, UnitVersions, KeyHash> in_memory;

[[clang::no_destroy]] constinit std::optional<BlockCache> on_disk;
constinit bool has_looked_for_disk = false;

/// Counted across units, as one line of a file that is included twice makes two classes.
constinit uint32_t anonymous_classes = 0;

std::string_view bytes_of(const auto& object) { return {reinterpret_cast<const char*>(&object), sizeof object}; }

Key hash(std::string_view bytes, uint64_t seed) {
    const XXH128_hash_t bits = XXH3_128bits_withSeed(bytes.data(), bytes.size(), seed);
    return {bits.low64, bits.high64};
}

Key key_of(std::string_view source, std::string_view path, const CompileSettings& options) {
    static_assert(std::has_unique_object_representations_v<CompileSettings>);
    // Floats are folded into strings, and calls of built-ins that exist into opcodes.
    const std::string_view circumstances[] = {build_id(),
                                              path,
                                              bytes_of(options),
                                              bytes_of(settings.precision),
                                              setting_text("disable_functions"),
                                              server_interface_name()};
    uint64_t seed = 0;
    for (const std::string_view bytes : circumstances) seed = hash(bytes, seed).low;
    return hash(source, seed);
}

/// The key of a unit with anonymous classes, whose names depend on how many came before.
Key with_numbering(Key key) { return hash(bytes_of(key), anonymous_classes); }

uint32_t count_anonymous_classes(const Unit& unit) {
    const auto is_anonymous = [](const auto& klass) { return (klass->modifiers & modifier::anonymous) != 0; };
    return static_cast<uint32_t>(std::ranges::count_if(unit.classes, is_anonymous));
}

/// Each run of the others makes new things of its declarations.
bool can_run_again(const Unit& unit) { return unit.classes.empty() && unit.main->statics.empty(); }

std::string cache_folder() {
    if (const std::string_view chosen = setting_text("zou.cache_dir"); !chosen.empty()) return std::string(chosen);
    for (const auto& [variable, rest] : {std::pair{"XDG_CACHE_HOME", "/zou"}, {"HOME", "/.cache/zou"}})
        if (const char* start = secure_getenv(variable); start && *start == '/') return std::string(start) + rest;
    return {};
}

BlockCache* disk_cache() {
    if (!std::exchange(has_looked_for_disk, true) && setting_flag("zou.cache")) {
        const std::string folder = cache_folder();
        const int64_t capacity = setting_number("zou.cache_size");
        if (Descriptor file = folder.empty() || capacity <= 0 ? Descriptor() : open_private_file(folder, "units"))
            on_disk.emplace(std::move(file), capacity);
    }
    return on_disk ? &*on_disk : nullptr;
}

const Unit* read_unit(BlockCache& disk, Key key, std::string_view path) {
    std::span<const std::byte> block = disk.find(key);
    if (block.empty()) block = disk.find(with_numbering(key));
    const auto* unit = reinterpret_cast<const Unit*>(block.data());
    // The hash is not made to resist forgery, so no file may stand in for another.
    return unit && unit->path.view() == path ? unit : nullptr;
}

void write_unit(BlockCache& disk, Key key, const Unit& unit) {
    disk.add(count_anonymous_classes(unit) ? with_numbering(key) : key,
             {reinterpret_cast<const std::byte*>(&unit), unit.size});
}

} // namespace

const Unit* take_unused(UnitVersions& versions) {
    const uint32_t used = *versions.used;
    const Unit* unit = used == 0 ? versions.first : used > versions.others.size() ? nullptr : versions.others[used - 1];
    *versions.used += unit && !versions.can_run_again;
    return unit;
}

std::pair<CompileResult, UnitVersions*> find_or_compile(std::string_view source, std::string_view path,
                                                        CompileSettings options, bool uses_disk) {
    const Key key = key_of(source, path, options);
    UnitVersions& versions = in_memory[key];
    if (const Unit* known = take_unused(versions)) return {{known}, &versions};

    BlockCache* disk = uses_disk ? disk_cache() : nullptr;
    const Unit* unit = disk ? read_unit(*disk, key, path) : nullptr;
    if (!unit) {
        options.first_anonymous_class = anonymous_classes;
        CompileResult result = compile(source, path, options);
        if (result.failure) return {result, nullptr};
        unit = result.unit;
        if (disk) write_unit(*disk, key, *unit);
    }
    anonymous_classes += count_anonymous_classes(*unit);
    versions.first ? versions.others.push_back(unit) : void(versions.first = unit);
    versions.can_run_again = can_run_again(*unit);
    if (on_unit_compiled) on_unit_compiled(*unit);
    return {{take_unused(versions)}, &versions};
}

std::string cached_text(std::string_view name, FunctionRef<std::string()> make) {
    BlockCache* disk = disk_cache();
    const Key key = hash(name, hash(build_id(), 0).low);
    if (const std::span<const std::byte> known = disk ? disk->find(key) : std::span<const std::byte>(); !known.empty())
        return {reinterpret_cast<const char*>(known.data()), known.size()};
    std::string text = make();
    if (disk) disk->add(key, std::as_bytes(std::span(text)));
    return text;
}

void close_disk_cache() {
    on_disk.reset();
    has_looked_for_disk = false;
}

} // namespace zou
