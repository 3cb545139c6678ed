// Made-up runs, written as kernel_details.csv, whose times a test knows exactly.
#pragma once

#include <fmt/core.h>

#include <boost/json.hpp>

#include "program.hpp"
#include "support/csv.hpp"
#include "support/files.hpp"

namespace npupipe::test {

/// Times are in µs.
class MadeRun {
public:
    explicit MadeRun(bool marks_steps = false) : marks_steps_{marks_steps} {}

    void next_step() { ++step_; }
    void idle(double us) { now_ += us; }
    void kernel(const std::string& name, double us, int size = 64) {
        const bool communicates = name.starts_with("hcom");
        rows_ += fmt::format("{}0,{},\"{}\",\"{}\",{},{:.3f},{:.3f},\"\"\"{}\"\"\",FLOAT16\n",
                             marks_steps_ ? fmt::format("{},", step_) : "", communicates ? "N/A" : "1",
                             communicates ? fmt::format("{}_1_{}_1", name, ++collectives_) : name, name,
                             communicates ? "COMMUNICATION" : "AI_CORE", now_, us, size);
        now_ += us;
    }

    void write(const fs::path& folder) const {
        write_file(folder / "kernel_details.csv", std::string{marks_steps_ ? "Step Id," : ""} +
                                                      "Device_id,Stream ID,Name,Type,Accelerator Core,Start "
                                                      "Time(us),Duration(us),Input Shapes,Input Data Types\n" +
                                                      rows_);
    }

private:
    bool marks_steps_;
    int step_ = 0;
    int collectives_ = 0;
    double now_ = 1'700'000'000'000'000;
    std::string rows_;
};

class Comparing : public Program {
protected:
    struct Compared : Outcome {
        boost::json::object json;

        const boost::json::object& whole(std::size_t index = 0) const {
            return json.at("wholes").at(index).as_object();
        }
        /// The kind and the name of the largest part.
        std::string cause() const {
            const boost::json::value& part = whole().at("parts").at(0);
            return fmt::format("{}: {}", part.at("kind").as_string().c_str(), part.at("name").as_string().c_str());
        }
    };

    /// Runs the gate at 5%, and checks that the parts of each whole add up to its change.
    Compared gate(const std::string& before, const std::string& after, const Arguments& more = {}) const {
        Arguments arguments{"diff", before, after, "--fail-over", "5", "--json"};
        arguments.insert(arguments.end(), more.begin(), more.end());
        Compared compared{npupipe(arguments)};
        if (compared.out.empty()) throw std::runtime_error{compared.err};
        compared.json = boost::json::parse(compared.out).as_object();
        expect_sums(compared.json);
        for (const boost::json::value& member : compared.json.at("members").as_array()) expect_sums(member.as_object());
        return compared;
    }

    void simulate(const std::string& folder, const std::string& scenario) const {
        succeed({"sim", "-o", folder, "--scenario", write_file(dir / "scenario.yaml", scenario)});
    }

private:
    static void expect_sums(const boost::json::object& comparison) {
        for (const boost::json::value& whole : comparison.at("wholes").as_array()) {
            std::map<std::string, std::int64_t> sums{{"parts", 0}};
            for (const boost::json::value& part : whole.at("parts").as_array())
                sums["parts"] += part.at("change_ns").as_int64();
            for (const boost::json::value& group : whole.at("groups").as_array())
                sums[group.at("kind").as_string().c_str()] += group.at("change_ns").as_int64();
            // Each row is rounded to a whole ns.
            const std::size_t rows = whole.at("parts").as_array().size() + whole.at("groups").as_array().size();
            for (const auto& [kind, ns] : sums)
                EXPECT_LE(std::abs(ns - (whole.at("b_ns").as_int64() - whole.at("a_ns").as_int64())), rows + 1) << kind;
        }
    }
};

}  // namespace npupipe::test
