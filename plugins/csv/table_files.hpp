// Finds the file of each table record.
#pragma once

#include <npupipe/records.hpp>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "output/folder.hpp"

namespace npupipe::csv {

/// Throws unless the table's name is one that cannot leave the folder.
std::string file_name(std::string_view table);

class TableFiles {
public:
    explicit TableFiles(output::Folder& folder) : folder_{folder} {}

    /// A new file gets its header. Throws if the table's name is not valid, or its columns differ from those of its
    /// earlier rows.
    output::File& file_of(Table table);

private:
    struct Started {
        std::vector<std::string> headers;
        output::File* file;
    };

    output::Folder& folder_;
    std::map<std::string, Started, std::less<>> started_;  ///< by the name of the table
};

}  // namespace npupipe::csv
