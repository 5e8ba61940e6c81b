// Running code keeps no record of where it is, since that would cost every run. So the machine's stack is unwound up to
// the first code that works for a PHP function, and that code's registers give the function's frame:
//
// - Machine code has its outermost frame in rbp, and its address tells the instruction and what is inlined.
// - A handler has its frame and its instruction in r12 and r13, or has put them aside nearby.
// - A built-in has left its frame in `request.frame`. That of an attempt leads nowhere, so the walk goes on.
//
// From there on the frames are linked, as for a backtrace. A signal can come while a link is half made, so every
// address is checked before it is followed.
#include "inspect/profiler/stack_walk.h"

#include "optimizer/optimizer.h"
#include "runtime/attempt.h"
#include "runtime/builtin_declarations.h"
#include "runtime/objects.h"
#include "runtime/request.h"
#include "vm/request.h"
#include "vm/tiering.h"

#include <algorithm>
#include <cerrno>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

// The linker defines these.
extern const std::byte handlers_start[] asm("__start_zou_handlers"), handlers_end[] asm("__stop_zou_handlers");

namespace zou::inspect {

namespace {

using Part = jit::Mark::Part;

constexpr size_t most_native_frames = 256, most_spilled_words = 24;

// Registers, by their numbers in DWARF.
constexpr int rbx = 3, rbp = 6, r12 = 12, r13 = 13, r14 = 14, r15 = 15;

template <class T> uintptr_t address_of(T* pointer) { return reinterpret_cast<uintptr_t>(pointer); }
uintptr_t word_at(uintptr_t address) { return *reinterpret_cast<const uintptr_t*>(address); }

/// Tells whether memory can be read, without touching it.
class MemoryCheck {
public:
    template <class T> bool can_read(const T* object) {
        const uintptr_t start = address_of(object);
        return start % alignof(T) == 0 && can_read_page(start / page_size) &&
               can_read_page((start + sizeof(T) - 1) / page_size);
    }

private:
    static constexpr uintptr_t page_size = 4096;

    bool can_read_page(uintptr_t page) {
        uintptr_t& known = readable_[page % readable_.size()];
        if (page == 0 || known == page) return page != 0;
        // The kernel reads the set of signals before it finds that the request is invalid.
        syscall(SYS_rt_sigprocmask, -1, page * page_size, nullptr, sizeof(uint64_t));
        if (errno == EFAULT) return false;
        known = page;
        return true;
    }

    std::array<uintptr_t, 64> readable_{};
};

class StackWalk {
public:
    StackWalk(const CodeMap& code_map, Sample& sample) : code_map_(code_map), sample_(sample) {}

    void run(ucontext_t& context) {
        greg_t* registers = context.uc_mcontext.gregs;
        const auto pc = static_cast<uintptr_t>(registers[REG_RIP]), sp = static_cast<uintptr_t>(registers[REG_RSP]);
        const CodeMap::Range* range = code_map_.find(pc);
        if (range && range->part != Part::Return) {
            note(Activity::MachineCode);
            add_machine_code(*range, registers[range->part == Part::Entry ? REG_R12 : REG_RBP]);
        } else if (range) {
            // It has let go of its frame, so the walk starts as if it had returned.
            note(Activity::MachineCode);
            add_sites(*range);
            const ucontext_t interrupted = context;
            registers[REG_RIP] = static_cast<greg_t>(word_at(sp));
            registers[REG_RSP] += sizeof(uintptr_t);
            has_returned_ = true;
            unwind();
            context = interrupted;
        } else {
            unwind();
        }
    }

private:
    /// The innermost activity counts.
    void note(Activity activity) {
        if (sample_.activity == Activity::Other) sample_.activity = activity;
    }

    void unwind() {
        _Unwind_Backtrace(
            [](_Unwind_Context* native, void* self) {
                return static_cast<StackWalk*>(self)->visit(native) ? _URC_NO_REASON : _URC_END_OF_STACK;
            },
            this);
        if (is_found_ || !is_frame(request.frame)) return;
        // The stack is too deep, or has code that cannot be unwound, such as a compiled regular expression.
        if (request.frame->function->builtin) note(Activity::Builtin);
        add_frames(request.frame);
    }

    /// Whether to go on to the caller.
    bool visit(_Unwind_Context* native) {
        int is_interrupted = 0;
        const uintptr_t pc = _Unwind_GetIPInfo(native, &is_interrupted) - (is_interrupted && !has_returned_ ? 0 : 1);
        if (native_frames_ == 0 && !is_interrupted) return true; // Still the signal's handler.
        if (++native_frames_ > most_native_frames) return false;

        const CodeMap::Range* range =
            code_map_.is_shared_code(pc) ? caller_of_shared_code(_Unwind_GetCFA(native)) : code_map_.find(pc);
        if (range) {
            note(Activity::Runtime);
            add_machine_code(*range, _Unwind_GetGR(native, rbp));
            return false;
        }
        const uintptr_t function = _Unwind_GetRegionStart(native);
        if (pc >= address_of(handlers_start) && pc < address_of(handlers_end) && add_interpreted(native, function))
            return false;
        if (is_frame(request.frame) && request.frame->function->builtin &&
            address_of(request.frame->function->entry) == function) {
            note(Activity::Builtin);
            add_frames(request.frame);
            return false;
        }
        if (is_permanent(request.frame) && is_attempting() &&
            address_of(request.frame->function->builtin->native->attempt) == function) {
            note(Activity::Builtin);
            sample_.add({request.frame->function, nullptr});
        }
        if (function == address_of(jit_hooks.compile)) note(Activity::JitCompiler);
        if (function == address_of(optimizer::optimize)) note(Activity::Optimizer);
        if (function == address_of(compile_source)) note(Activity::Compiler);
        if (function == address_of(collect_cycles)) note(Activity::Collector);
        // These rewrite their own return address as they go to a handler of the exception.
        return function != address_of(_Unwind_RaiseException) && function != address_of(_Unwind_Resume) &&
               function != address_of(_Unwind_Resume_or_Rethrow);
    }

    const CodeMap::Range* caller_of_shared_code(uintptr_t sp) const {
        const CodeMap::Range* range = native_frames_ == 1 ? code_map_.find(word_at(sp) - 1) : nullptr;
        return range ? range : code_map_.find(word_at(sp + code_map_.bytes_saved_by_shared_code()) - 1);
    }

    /// Returns the function that the others are inlined into.
    const Function* add_sites(const CodeMap::Range& range) {
        const CodeMap::Site* site = &code_map_.site(range.site);
        if (sample_.depth == 0) sample_.is_inlined = site->caller != 0;
        for (; site->caller; site = &code_map_.site(site->caller)) sample_.add(site->place);
        sample_.add(site->place);
        return site->place.function;
    }

    void add_machine_code(const CodeMap::Range& range, uintptr_t root) {
        is_found_ = true;
        const Function* function = add_sites(range);
        const auto* frame = reinterpret_cast<const Frame*>(root);
        if (memory_.can_read(frame) && frame->function == function) add_frames(frame->caller);
    }

    bool add_interpreted(_Unwind_Context* native, uintptr_t handler) {
        std::array<uintptr_t, 6 + most_spilled_words> words;
        size_t count = 0;
        // Past a PHP call, only rbp and the stack are the handler's own.
        for (const int number : {r12, r13, rbx, r14, r15, rbp})
            if (!has_returned_ || number == rbp) words[count++] = _Unwind_GetGR(native, number);
        for (size_t i = 0; i < most_spilled_words; ++i)
            words[count++] = word_at(_Unwind_GetCFA(native) + i * sizeof(uintptr_t));

        for (const uintptr_t word : std::span(words.data(), count)) {
            const auto* frame = reinterpret_cast<const Frame*>(word);
            if (!is_frame(frame) || !frame->function->def) continue;
            note(Activity::Interpreter);
            sample_.add({frame->function, instruction_among({words.data(), count}, frame->function, handler)});
            add_frames(frame->caller);
            return true;
        }
        return false;
    }

    static const Instruction* instruction_among(std::span<const uintptr_t> words, const Function* function,
                                                uintptr_t handler) {
        for (const uintptr_t word : words) {
            const auto* at = reinterpret_cast<const Instruction*>(word);
            if (!has_instruction(function, at)) continue;
            // A handler may step to the next instruction before its work is done.
            const bool is_ahead = address_of(at->handler.get()) != handler && has_instruction(function, at - 1) &&
                                  address_of(at[-1].handler.get()) == handler;
            return at - is_ahead;
        }
        return nullptr;
    }

    void add_frames(const Frame* frame) {
        is_found_ = true;
        for (size_t steps = 0; steps <= 2 * Sample::deepest && memory_.can_read(frame); ++steps) {
            Function* function = frame->function;
            if (!is_permanent(function)) return;
            if (is_function(function)) {
                if (!sample_.add({function, has_instruction(function, frame->at) ? frame->at.get() : nullptr})) return;
            } else if (!function->is(modifier::initializer)) { // As the bottom of a fiber is.
                return;
            }
            frame = frame->caller;
        }
    }

    template <class T> bool is_permanent(const T* object) {
        return address_of(object) <= INT32_MAX && memory_.can_read(object);
    }

    /// Whether it is a function that runs PHP code or is built in.
    bool is_function(const Function* function) {
        const auto* name = reinterpret_cast<const Counted*>(function->name);
        if (!is_permanent(name) || name->kind != static_cast<uint8_t>(Tag::String)) return false;
        if (function->scope && !is_permanent(function->scope)) return false;
        if (!function->def)
            return !function->code && is_permanent(reinterpret_cast<const std::byte*>(function->builtin));
        return !function->builtin && is_permanent(function->code) && memory_.can_read(function->def) &&
               function->def->parameters.size() == function->parameters.size() &&
               function->code->fixed_parameter_count == function->fixed_parameter_count();
    }

    bool is_frame(const Frame* frame) {
        return address_of(frame) > INT32_MAX && memory_.can_read(frame) && is_permanent(frame->function) &&
               is_function(frame->function);
    }

    const CodeMap& code_map_;
    Sample& sample_;
    MemoryCheck memory_;
    size_t native_frames_ = 0;
    bool has_returned_ = false;
    bool is_found_ = false;
};

} // namespace

void take_sample(ucontext_t& context, const CodeMap& code_map, Sample& sample) {
    StackWalk(code_map, sample).run(context);
}

} // namespace zou::inspect
