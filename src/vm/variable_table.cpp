#include "vm/variable_table.h"

#include "vm/code.h"

namespace zou {

VariableTable::VariableTable(Frame* frame) {
    Value* slot = frame->slots();
    for (std::string_view name : frame->function->def->variables) variable(intern(name)).location = slot++;
}

VariableTable::~VariableTable() {
    for (Variable& each : variables_) release(each.own);
}

VariableTable::Variable& VariableTable::variable(String* name) {
    Value& number = numbers_.cell(Key::verbatim(name));
    if (number.is_null()) {
        number = variables_.size();
        Variable& added = variables_.emplace_back();
        added.location = &added.own;
    }
    return wake(number);
}

VariableTable::Variable& VariableTable::wake(Value number) {
    Variable& found = variables_[static_cast<size_t>(number.as_int())];
    found.is_dormant = false;
    return found;
}

void VariableTable::add_dormant(String* name, Owned value) {
    Variable& added = variable(name);
    replace(*added.location, std::move(value));
    added.is_dormant = true;
}

Value* VariableTable::find(String* name) {
    const Value number = numbers_->find(Key::verbatim(name));
    Value* location = number.is_undef() ? nullptr : wake(number).location;
    return location && !location->is_undef() ? location : nullptr;
}

Value& VariableTable::cell(String* name) { return *variable(name).location; }

ArrayRc VariableTable::to_array() {
    ArrayRc copy;
    for (auto [name, number] : *numbers_) {
        const Variable& each = variables_[static_cast<size_t>(number.as_int())];
        if (!each.location->is_undef() && !each.is_dormant) copy.set(name.as_string(), decay(*each.location));
    }
    return copy;
}

VariableTable::Attachment::Attachment(VariableTable& table, Frame* frame) {
    Value* slot = frame->slots();
    for (std::string_view name : frame->function->def->variables) {
        Value*& location = table.variable(intern(name)).location;
        moved_.push_back({&location, location});
        *slot = std::exchange(*location, Value::undef());
        location = slot++;
    }
    slot[1] = Value(Tag::Indirect, reinterpret_cast<uintptr_t>(&table));
}

VariableTable::Attachment::~Attachment() {
    for (auto [location, from] : moved_) *from = *std::exchange(*location, from);
}

void VariableTable::visit_own_values(ValueVisitor visit) {
    for (Variable& each : variables_) visit(each.own);
}

void VariableTable::destroy_sole_objects() {
    for (bool found = true; std::exchange(found, false);) {
        for (size_t i = variables_.size(); i-- > 0 && !request.exception;) {
            Value& value = *variables_[i].location;
            if (!value.is_object() || value.as_object()->is_shared()) continue;
            release(std::exchange(value, Value::undef()));
            found = true;
        }
    }
}

VariableTable& global_variable_table() {
    // Its values go with the heap, unreleased: by then no destructor may run.
    struct Globals {
        VariableTable table;
        ~Globals() {
            table.visit_own_values([](Value value) { retain(value); });
        }
    };
    return RequestLocal<Globals>()->table;
}

VariableTable* existing_variable_table(Frame* frame) {
    if (!has_variable_table(frame->function)) return nullptr;
    const Value slot = slot_at(frame, frame->function->code->variable_table_slot());
    return slot.is_undef() ? nullptr : reinterpret_cast<VariableTable*>(slot.bits);
}

VariableTable& variable_table_of(Frame* frame) {
    if (VariableTable* table = existing_variable_table(frame)) return *table;
    if (frame->function->is(modifier::top_level)) return variable_table_of(frame->caller);
    if (!has_variable_table(frame->function))
        throw_error("Cannot reach the variables of {}() by name", frame->function->qualified_name());
    auto* table = new VariableTable(frame);
    slot_at(frame, frame->function->code->variable_table_slot()) =
        Value(Tag::Indirect, reinterpret_cast<uintptr_t>(table));
    return *table;
}

Variables& global_variables() { return global_variable_table(); }
Variables& variables_of(Frame* frame) { return variable_table_of(frame); }

std::span<Value> static_variables_of(Function* function) {
    if (!function->def || function->is(modifier::closure)) return {};
    return {code_of(function).statics, function->def->statics.size()};
}

} // namespace zou
