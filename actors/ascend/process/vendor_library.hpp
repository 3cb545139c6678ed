// One of the vendor's shared libraries, found and bound at run time.
#pragma once

#include <string>

namespace npupipe::wire {

/// It stays loaded for good, since the vendor's libraries start threads of their own.
class VendorLibrary {
public:
    /// A bare name is looked for in $ASCEND_HOME_PATH/lib64, and then as the loader does.
    /// Throws std::runtime_error with the loader's message.
    explicit VendorLibrary(const std::string& name);

    /// Throws std::runtime_error if there is no such function.
    template <class Function>
    void bind(Function*& function, const char* symbol) const {
        function = reinterpret_cast<Function*>(find(symbol));
    }

private:
    void* find(const char* symbol) const;

    std::string name_;
    void* handle_;
};

}  // namespace npupipe::wire
