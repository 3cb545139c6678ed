// communication_matrix.json: for each step and type of operator, the bandwidth between each pair of ranks.
#pragma once

#include <npupipe/records.hpp>

#include <map>
#include <string>

#include "output/json_writer.hpp"
#include "torch_communication/step_file.hpp"

namespace npupipe::torch_communication {

class Matrix {
public:
    explicit Matrix(output::Folder& folder) : file_{folder, "communication_matrix.json"} {}

    /// Rows of communication_matrix.
    void add(Table table);
    void finish(const std::vector<std::int64_t>& steps) { file_.finish(steps, false); }

private:
    struct Section {
        void write(output::File& file) const;

        std::map<std::string, std::string> routes;  ///< the members of each key such as "allreduce-top1@group"
    };

    StepFile<Section> file_;
    output::JsonWriter json_;
};

}  // namespace npupipe::torch_communication
