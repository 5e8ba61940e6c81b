// A result set, of a plain query or a prepared one: its columns, and a cursor over its rows.
#pragma once

#include "ext/mysql/connection.h"
#include "value/array.h"

namespace zou::mysql {

/// A value as the text protocol spells it. NULL has no `data()`.
using Cell = std::string_view;

class RowSource {
public:
    /// Skips the rows that are left.
    virtual ~RowSource() = default;
    /// False at the end, and on an error. The cells are valid until the next call.
    virtual bool read(std::span<Cell> cells, Error& error) = 0;
};

struct Column {
    Rc<String> name;
    std::string original_name, table, original_table, database, catalog;
    uint64_t length;
    unsigned charset, flags, decimals;
    enum_field_types type;
};

class Result {
public:
    /// What has gone wrong while rows were read.
    Error error;

    /// With no source, it has no rows.
    Result(std::span<const MYSQL_FIELD> fields, bool has_native_numbers, std::unique_ptr<RowSource> source);
    Result(const Result&) = delete;
    Result& operator=(const Result&) = delete;
    ~Result();

    const std::vector<Column>& columns() const { return columns_; }
    /// Reads the remaining rows into memory, which frees the connection. They count against `memory_limit`.
    bool store();
    bool is_stored() const { return is_stored_; }
    bool has_unread_rows() const { return source_ != nullptr; }
    /// Those that have arrived.
    size_t row_count() const { return is_stored_ ? row_starts_.size() : next_row_; }
    /// For stored rows.
    void seek(size_t row) { next_row_ = row; }

    /// Moves to the next row, if there is one.
    bool advance();
    // These are about that row.
    bool has_row() const { return has_row_; }
    size_t length_of(size_t column) const { return cells_[column].size(); }
    Cell text_of(size_t column) const { return cells_[column]; }
    Owned value_of(size_t column) const;
    ArrayRc row_by_number() const;
    ArrayRc row_by_name();
    ArrayRc row_by_both() const;

private:
    bool read_from_source();
    void store_row();

    std::vector<Column> columns_;
    std::vector<Cell> cells_;
    std::unique_ptr<RowSource> source_;
    std::string stored_; ///< For each cell, its length plus one in groups of seven bits, and its bytes.
    std::vector<size_t> row_starts_;
    size_t next_row_ = 0, charged_bytes_ = 0;
    const Array* shape_ = nullptr;
    bool has_native_numbers_, is_stored_ = false, has_row_ = false, has_sought_shape_ = false;
};

} // namespace zou::mysql
