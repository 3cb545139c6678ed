// Typed option declarations. Validation, `npupipe list` and the values that a component reads all come from them.
#pragma once

#include <npupipe/plugin.h>

#include <chrono>
#include <concepts>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace npupipe {

/// The value of an option that takes several of its choices.
class Choices {
public:
    /// `joined` holds them with '|' in between.
    constexpr explicit Choices(const char* joined) : joined_{joined} {}

    constexpr const char* joined() const { return joined_; }
    bool contains(std::string_view choice) const {
        return ('|' + std::string{joined_} + '|').find('|' + std::string{choice} + '|') != std::string::npos;
    }

private:
    const char* joined_;
};

/// Stands in place of a default: `Option dir{"dir", required<std::string_view>, "Where to write"}`.
template <class T>
struct Required {};
template <class T>
inline constexpr Required<T> required{};

/// Declares an option of type bool, std::int64_t, double, std::chrono::nanoseconds, std::string_view or Choices.
/// The type follows from the default. All text must outlive the option, as literals do.
template <class T>
class Option {
    using Literal = std::conditional_t<std::is_same_v<T, std::string_view>, const char*, T>;

public:
    constexpr Option(const char* name, Literal preset, const char* help)
        : raw_{sizeof(npupipe_option), type(), name, help, nullptr, pack(preset), {}, {}, 0, 0} {}
    constexpr Option(const char* name, Required<T> /*tag*/, const char* help)
        : raw_{sizeof(npupipe_option), type(), name, help, nullptr, {0, 0, ""}, {}, {}, NPUPIPE_OPTION_REQUIRED, 0} {}

    /// Refuses a number or duration outside these bounds, which are valid themselves.
    constexpr Option between(Literal least, Literal most) const {
        Option bounded = *this;
        bounded.raw_.least = pack(least);
        bounded.raw_.most = pack(most);
        bounded.raw_.flags |= NPUPIPE_OPTION_BOUNDED;
        return bounded;
    }

    /// Refuses any text but these, given as "first|second|third".
    constexpr Option among(const char* choices) const {
        Option limited = *this;
        limited.raw_.choices = choices;
        return limited;
    }

    constexpr const npupipe_option* raw() const { return &raw_; }

private:
    static constexpr std::uint32_t type() {
        if (std::is_same_v<T, bool>) return NPUPIPE_OPTION_BOOL;
        if (std::is_same_v<T, std::int64_t>) return NPUPIPE_OPTION_INTEGER;
        if (std::is_same_v<T, double>) return NPUPIPE_OPTION_REAL;
        if (std::is_same_v<T, std::chrono::nanoseconds>) return NPUPIPE_OPTION_DURATION;
        return std::is_same_v<T, Choices> ? NPUPIPE_OPTION_LIST : NPUPIPE_OPTION_TEXT;
    }

    static constexpr npupipe_value pack(bool value) { return {value ? 1 : 0, 0, ""}; }
    static constexpr npupipe_value pack(std::int64_t value) { return {value, 0, ""}; }
    static constexpr npupipe_value pack(double value) { return {0, value, ""}; }
    static constexpr npupipe_value pack(std::chrono::nanoseconds value) { return {value.count(), 0, ""}; }
    static constexpr npupipe_value pack(const char* value) { return {0, 0, value}; }
    static constexpr npupipe_value pack(Choices value) { return {0, 0, value.joined()}; }

    npupipe_option raw_;
};

template <std::integral Integer>
Option(const char*, Integer, const char*) -> Option<std::conditional_t<std::is_same_v<Integer, bool>, bool, int64_t>>;
template <class Rep, class Period>
Option(const char*, std::chrono::duration<Rep, Period>, const char*) -> Option<std::chrono::nanoseconds>;
Option(const char*, double, const char*)->Option<double>;
Option(const char*, const char*, const char*)->Option<std::string_view>;
Option(const char*, Choices, const char*)->Option<Choices>;

/// The checked values of a component's options. Text in them is valid only while the component is constructed.
class Options {
public:
    Options(std::span<const npupipe_option* const> declared, const npupipe_value* values)
        : declared_{declared}, values_{values} {}

    template <class T>
    T operator[](const Option<T>& option) const {
        const npupipe_value& value = find(option.raw()->name);
        if constexpr (std::is_same_v<T, double>) {
            return value.real;
        } else if constexpr (std::is_same_v<T, std::string_view> || std::is_same_v<T, Choices>) {
            return T{value.text};
        } else {
            return static_cast<T>(value.integer);
        }
    }

private:
    const npupipe_value& find(std::string_view name) const {
        for (std::size_t i = 0; i < declared_.size(); ++i) {
            if (declared_[i]->name == name) return values_[i];
        }
        throw std::logic_error("the option '" + std::string{name} + "' is read but was not registered with its type");
    }

    std::span<const npupipe_option* const> declared_;
    const npupipe_value* values_;
};

}  // namespace npupipe
