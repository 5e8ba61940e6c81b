// What the hash functions share with those that take a HashContext.
#pragma once

#include "ext/hash/algorithms.h"
#include "runtime/builtin.h"

namespace zou {

class Stream;

/// The name is the first argument.
const HashAlgorithm& hash_algorithm_argument(std::string_view name, bool must_be_cryptographic = false);
Hasher start_hash(const HashAlgorithm& algorithm, const Array* options);
Rc<String> present_digest(std::string_view digest, bool is_binary);
/// Gives the number of bytes read.
int64_t hash_stream(Hasher& hasher, Stream& stream, size_t most = SIZE_MAX);
/// False after a warning.
bool hash_file_content(Hasher& hasher, Path filename, Resource* context = nullptr);

} // namespace zou
