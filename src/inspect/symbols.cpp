#include "inspect/symbols.h"

#include "base/ascii.h"
#include "base/installation.h"
#include "runtime/include_path.h"
#include "value/counted.h"

#include <cstdlib>
#include <cxxabi.h>
#include <elf.h>
#include <map>
#include <memory>
#include <span>
#include <vector>

namespace zou::inspect {

namespace {

/// Beyond this, an address is in a pool of memory and not in a variable.
constexpr size_t largest_offset = 1 << 16;

constexpr std::string_view tag_names[] = {"Undef",  "Null",  "Bool",   "Int",      "Float",    "Indirect",
                                          "String", "Array", "Object", "Resource", "Reference"};
static_assert(std::size(tag_names) == static_cast<size_t>(Tag::Reference) + 1);

/// Machine code never refers to the inside of a function: a number that lies there does so by chance.
size_t named_size_of(const Elf64_Sym& symbol) {
    return ELF64_ST_TYPE(symbol.st_info) == STT_FUNC || symbol.st_size > largest_offset ? 1 : symbol.st_size;
}

class SymbolTable {
public:
    SymbolTable() : file_(read_file(running_executable).value_or("")) {
        if (file_.empty()) return;
        const Elf64_Ehdr& header = *at<Elf64_Ehdr>(0);
        const std::span sections(at<Elf64_Shdr>(header.e_shoff), header.e_shnum);
        for (const Elf64_Shdr& section : sections) {
            if (section.sh_type != SHT_SYMTAB) continue;
            for (const Elf64_Sym& symbol :
                 std::span(at<Elf64_Sym>(section.sh_offset), section.sh_size / sizeof(Elf64_Sym)))
                if (symbol.st_size && ELF64_ST_TYPE(symbol.st_info) != STT_TLS)
                    symbols_[symbol.st_value] = {at<char>(sections[section.sh_link].sh_offset + symbol.st_name),
                                                 named_size_of(symbol)};
        }
    }

    std::string name_of(uintptr_t address) {
        auto found = symbols_.upper_bound(address);
        if (found == symbols_.begin()) return {};
        auto& [start, symbol] = *--found;
        if (address - start >= symbol.named_size) return {};
        if (symbol.name.empty()) symbol.name = shorten_symbol(demangled(symbol.mangled));
        return address == start || symbol.name.empty() ? symbol.name
                                                       : symbol.name + "+" + std::to_string(address - start);
    }

private:
    struct Symbol {
        std::string_view mangled;
        size_t named_size;
        std::string name;
    };

    template <class T> const T* at(size_t offset) const { return reinterpret_cast<const T*>(file_.data() + offset); }

    static std::string demangled(std::string_view mangled) {
        const std::string bare(mangled.substr(0, mangled.find('.', 1))); // The linker adds suffixes.
        const std::unique_ptr<char, decltype(&std::free)> text(
            abi::__cxa_demangle(bare.c_str(), nullptr, nullptr, nullptr), std::free);
        return text ? text.get() : bare.starts_with("_Z") ? "" : bare;
    }

    std::string file_;
    std::map<uintptr_t, Symbol> symbols_;
};

void erase_all(std::string& text, std::string_view part) {
    for (size_t start = 0; (start = text.find(part, start)) != text.npos;) text.erase(start, part.size());
}

/// Replaces each `(Type)number`.
void name_enumerators(std::string& text, std::string_view cast, std::string_view (*name)(int)) {
    for (size_t start = 0; (start = text.find(cast, start)) != text.npos;) {
        size_t digits = 0;
        const int number = std::stoi(text.substr(start + cast.size()), &digits);
        text.replace(start, cast.size() + digits, name(number));
    }
}

/// Removes the lists of parameters, which are the parentheses that follow a name, and the types of results.
std::string without_signatures(std::string_view name) {
    std::string text;
    std::vector<size_t> starts{0}; // Of the name that is being copied, at each depth of brackets.
    for (size_t i = 0; i < name.size(); ++i) {
        const char c = name[i];
        if (c == '(' && text.size() > starts.back() && text.back() != '&') {
            for (int depth = 1; depth > 0 && ++i < name.size();) depth += (name[i] == '(') - (name[i] == ')');
        } else if (c == ' ' && text.ends_with(',')) {
            text += c;
            starts.back() = text.size();
        } else if (c == ' ') {
            if (i + 1 < name.size() && name[i + 1] != '>') text.resize(starts.back());
        } else if ((c == 'l' || c == 'u') && text.size() > starts.back() &&
                   text.find_first_not_of("-0123456789", starts.back()) == text.npos) {
            continue; // The suffix of a number.
        } else if (c == ')') {
            if (i + 1 < name.size() && is_digit(name[i + 1])) text += '#'; // A value of an enum, as in `Reading#1`.
        } else if (c != '&' && c != '(') {
            text += c;
            if (c == '<') starts.push_back(text.size());
            if (c == '>' && starts.size() > 1) starts.pop_back();
        }
    }
    return text;
}

} // namespace

std::string_view name_of(OperandKind kind) {
    constexpr std::string_view names[] = {"Unused", "Const", "Tmp", "Var", "Cv"};
    return names[static_cast<size_t>(kind)];
}

std::string shorten_symbol(std::string name) {
    for (const std::string_view part :
         {"(anonymous namespace)::", "zou::", "handlers::", "jit::", "[abi:cxx11]", " const"})
        erase_all(name, part);
    name_enumerators(name, "(OperandKind)", [](int kind) { return name_of(static_cast<OperandKind>(kind)); });
    name_enumerators(name, "(Opcode)", [](int opcode) { return describe(static_cast<Opcode>(opcode)).name; });
    name_enumerators(name, "(Tag)", [](int tag) { return tag_names[tag]; });
    name = without_signatures(name);
    erase_all(name, "::run"); // A family of handlers is a class with this one function.
    return name;
}

std::string symbol_name(uintptr_t address) {
    [[clang::no_destroy]] static SymbolTable table;
    return table.name_of(address);
}

} // namespace zou::inspect
