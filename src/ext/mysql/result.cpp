#include "ext/mysql/result.h"

#include "value/heap.h"
#include "value/upcalls.h"

#include <charconv>

namespace zou::mysql {

namespace {

/// PHP marks fewer types as numbers than the library does.
unsigned flags_of(const MYSQL_FIELD& field) {
    const bool is_number =
        field.type <= MYSQL_TYPE_INT24 ? field.type != MYSQL_TYPE_TIMESTAMP : field.type == MYSQL_TYPE_YEAR;
    return is_number ? field.flags | NUM_FLAG : field.flags & ~unsigned{NUM_FLAG};
}

/// The text itself if it is no number of that type, as an unsigned BIGINT may not be.
template <class Number> Owned number_or_text(Cell cell) {
    Number number{};
    return std::from_chars(cell.begin(), cell.end(), number).ec == std::errc() ? Owned(number) : String::make(cell);
}

} // namespace

Result::Result(std::span<const MYSQL_FIELD> fields, bool has_native_numbers, std::unique_ptr<RowSource> source)
    : cells_(fields.size()), source_(std::move(source)), has_native_numbers_(has_native_numbers) {
    columns_.reserve(fields.size());
    for (const MYSQL_FIELD& field : fields) {
        columns_.push_back({String::make({field.name, field.name_length}), field.org_name, field.table, field.org_table,
                            field.db, field.catalog, field.length, field.charsetnr, flags_of(field), field.decimals,
                            field.type});
    }
}

Result::~Result() { heap::charge(-static_cast<ptrdiff_t>(charged_bytes_)); }

bool Result::read_from_source() {
    if (source_ && !source_->read(cells_, error)) source_.reset();
    return source_ != nullptr;
}

void Result::store_row() {
    row_starts_.push_back(stored_.size());
    for (const Cell cell : cells_) {
        size_t header = cell.data() ? cell.size() + 1 : 0;
        for (; header >= 0x80; header >>= 7) stored_ += static_cast<char>(header | 0x80);
        stored_ += static_cast<char>(header);
        stored_ += cell;
    }
    const size_t added = stored_.size() - row_starts_.back() + sizeof(size_t);
    reserve_memory(added);
    heap::charge(static_cast<ptrdiff_t>(added));
    charged_bytes_ += added;
}

bool Result::store() {
    is_stored_ = true;
    has_row_ = false;
    next_row_ = 0;
    while (read_from_source()) store_row();
    return !error;
}

bool Result::advance() {
    error = {};
    has_row_ = is_stored_ ? next_row_ < row_starts_.size() : read_from_source();
    if (!has_row_) return false;
    if (is_stored_) {
        const char* at = stored_.data() + row_starts_[next_row_];
        for (Cell& cell : cells_) {
            size_t header = 0;
            for (unsigned shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
                byte = static_cast<unsigned char>(*at++);
                header |= size_t{byte & 0x7f} << shift;
            }
            cell = header ? Cell(at, header - 1) : Cell();
            at += cell.size();
        }
    }
    ++next_row_;
    return true;
}

Owned Result::value_of(size_t column) const {
    const Cell cell = cells_[column];
    if (!cell.data()) return {};
    const enum_field_types type = columns_[column].type;
    if (type == MYSQL_TYPE_BIT) {
        uint64_t bits = 0;
        for (const char byte : cell) bits = bits << 8 | static_cast<unsigned char>(byte);
        return has_native_numbers_ && bits <= INT64_MAX ? Owned(bits) : String::make(std::to_string(bits));
    }
    if (!has_native_numbers_) return String::make(cell);
    switch (type) {
    case MYSQL_TYPE_TINY:
    case MYSQL_TYPE_SHORT:
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_LONG:
    case MYSQL_TYPE_LONGLONG:
        return columns_[column].flags & ZEROFILL_FLAG ? String::make(cell) : number_or_text<int64_t>(cell);
    case MYSQL_TYPE_FLOAT:
    case MYSQL_TYPE_DOUBLE: return number_or_text<double>(cell);
    default: return String::make(cell);
    }
}

ArrayRc Result::row_by_number() const {
    ArrayRc row = ArrayRc::list(cells_.size());
    for (size_t i = 0; i < cells_.size(); ++i) row.append(value_of(i));
    return row;
}

ArrayRc Result::row_by_name() {
    if (shape_) {
        ArrayRc row = ArrayRc::record(shape_);
        for (size_t i = 0; i < cells_.size(); ++i) row.fill(value_of(i));
        return row;
    }
    ArrayRc row = ArrayRc::map(cells_.size());
    for (size_t i = 0; i < cells_.size(); ++i) row.set(columns_[i].name, value_of(i));
    // Shapes last for the process, so only results with several rows get one.
    if (row_count() > 1 && !std::exchange(has_sought_shape_, true) && row->size() == cells_.size())
        shape_ = Array::shape_like(row);
    return row;
}

ArrayRc Result::row_by_both() const {
    ArrayRc row = ArrayRc::map(2 * cells_.size());
    for (size_t i = 0; i < cells_.size(); ++i) {
        const Owned value = value_of(i);
        row.set(i, value);
        row.set(columns_[i].name, value);
    }
    return row;
}

} // namespace zou::mysql
