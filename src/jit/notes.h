// What the builder notes about a graph for people to read: where nodes came from, and what guards stand for.
// Nothing is noted unless something watches the JIT.
#pragma once

#include "bytecode/type_mask.h"

#include <optional>
#include <string>
#include <vector>

namespace zou {
class Class;
struct Function;
struct Instruction;
} // namespace zou

namespace zou::jit {

/// The instruction that the nodes from `first_node` up to the next origin's were made for.
struct Origin {
    uint32_t first_node;
    uint32_t caller; ///< The number of the call's origin if the function is inlined, else zero.
    Function* function;
    const Instruction* at;
};

/// What a guard makes sure of, in a PHP programmer's words.
struct Expectation {
    /// What the guard's first input that is no constant means.
    enum class Witness : uint8_t { Nothing, Number, Tag, Class, Function };

    Expectation() = default;
    Expectation(const char* words, Witness witness = Witness::Nothing) : words(words), witness(witness) {}
    Expectation(const Class* klass) : klass(klass), witness(Witness::Class) {}
    Expectation(const Function* function) : function(function), witness(Witness::Function) {}
    /// `variable` may be empty.
    Expectation(TypeMask types, std::string_view variable) : variable(variable), types(types), witness(Witness::Tag) {}

    bool is_stated() const { return words || witness != Witness::Nothing; }
    /// Such as "$n to be int".
    std::string text() const;
    /// What a value of the witness says, such as "float"; or nothing.
    std::string text_of_witness(uint64_t word) const;

    const char* words = nullptr;
    const Class* klass = nullptr;
    const Function* function = nullptr;
    std::string_view variable;
    TypeMask types = 0;
    Witness witness = Witness::Nothing;
};

constexpr const char* fitting_int = "a result that fits an int";

struct Notes {
    bool are_kept = false;
    std::vector<Origin> origins; ///< In the order of their nodes. The first stands for none.
    std::vector<std::pair<uint32_t, Expectation>> expectations; ///< Likewise.

    /// The number of the origin of each of the graph's nodes.
    std::vector<uint32_t> origins_of_nodes(size_t node_count) const;
    const Expectation* expectation_of(uint32_t node) const;
};

} // namespace zou::jit
