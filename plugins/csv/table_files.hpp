// Writes table records, each to the file of its name.
#pragma once

#include <npupipe/records.hpp>

#include <functional>
#include <map>
#include <string>

#include "output/csv_cells.hpp"
#include "output/folder.hpp"
#include "output/text_writer.hpp"

namespace npupipe::csv {

/// Throws unless the table's name is one that cannot leave the folder.
std::string file_name(std::string_view table);

class TableFiles {
public:
    explicit TableFiles(output::Folder& folder) : folder_{folder} {}

    /// Throws if the table's name is not valid, or its columns differ from those of its earlier rows.
    void write(Table table);

private:
    struct Started {
        std::string header;
        output::File* file;
    };

    void write_cell(output::File& file, const npupipe_cell& cell, const npupipe_column& column, char separator);

    output::Folder& folder_;
    output::TextWriter cells_{text_cell, not_available};
    std::map<std::string, Started, std::less<>> started_;
};

}  // namespace npupipe::csv
