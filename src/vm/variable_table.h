// Variables by name: the globals, and those of functions that use `$$name`, `compact` or `include`.
//
// A variable that the running code names lives in that code's frame, and the table points there.
#pragma once

#include "runtime/executor.h"

#include <deque>
#include <vector>

namespace zou {

class VariableTable final : public Variables {
public:
    VariableTable() = default;
    /// The table of a function's frame, which stays the owner of its own variables.
    explicit VariableTable(Frame* frame);
    VariableTable(const VariableTable&) = delete;
    VariableTable& operator=(const VariableTable&) = delete;
    ~VariableTable();

    Value* find(String* name) override;
    Value& cell(String* name) override;
    ArrayRc to_array() override;
    /// Where the address of a variable's cell stands, for as long as the table lives.
    Value** location_of(String* name) { return &variable(name).location; }

    /// Adds a variable that `to_array` leaves out until it is asked for by name.
    void add_dormant(String* name, Owned value);

    /// While it lives, the variables of a frame of top-level code are those of the table.
    class Attachment {
    public:
        Attachment(VariableTable& table, Frame* frame);
        Attachment(const Attachment&) = delete;
        Attachment& operator=(const Attachment&) = delete;
        ~Attachment();

    private:
        struct Moved {
            Value** location;
            Value* from;
        };
        std::vector<Moved> moved_;
    };

    void visit_own_values(ValueVisitor visit);
    /// Unsets, last first, the variables that alone hold an object, as PHP does before other destructors at the end.
    void destroy_sole_objects();

private:
    struct Variable {
        Value* location;
        Value own = Value::undef();
        bool is_dormant = false;
    };

    Variable& variable(String* name);
    Variable& wake(Value number);

    ArrayRc numbers_; ///< From name to place in `variables_`.
    std::deque<Variable> variables_;
};

VariableTable& global_variable_table();
VariableTable& variable_table_of(Frame* frame);
/// Null unless the frame has come to need one.
VariableTable* existing_variable_table(Frame* frame);

} // namespace zou
