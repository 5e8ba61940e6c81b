#pragma once

#include <unistd.h>
#include <utility>

namespace zou {

/// Owns a file descriptor, or none if the number is negative.
class Descriptor {
public:
    explicit constexpr Descriptor(int number = -1) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor() {
        if (*this) close(number_);
    }

    explicit operator bool() const { return number_ >= 0; }
    int number() const { return number_; }

private:
    int number_;
};

} // namespace zou
