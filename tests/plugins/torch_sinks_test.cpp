// The sinks `torch_csv` and `torch_trace`, on records that no simulated capture has.
#include <fmt/core.h>

#include <boost/json/parse.hpp>
#include <deque>

#include "driver.hpp"
#include "record/framework_span.hpp"
#include "support/files.hpp"

namespace npupipe::test {
namespace {

/// Makes PyTorch's operators for one sink.
class OperatorSpans {
public:
    explicit OperatorSpans(Driver& sink) : sink_{sink} {}

    actors::FrameworkSpan make(std::string_view name, std::int64_t start_ns, std::string_view stack) {
        const npupipe_framework_detail& detail = details_.emplace_back(
            npupipe_framework_detail{.call_stack = sink_.text(stack), .sequence = -1, .host_self_ns = 1500});
        return {{.start_ns = start_ns,
                 .end_ns = start_ns + 2000,
                 .name = sink_.text(name),
                 .level = sink_.text("torch"),
                 .detail = &detail}};
    }

private:
    Driver& sink_;
    std::deque<npupipe_framework_detail> details_;
};

std::string operator_rows_in(const TempDir& dir) {
    const std::string text = read_file(dir / "operator_details.csv");
    return text.substr(text.find('\n') + 1);
}

TEST(TorchCsv, ListsOperatorsByStartAlsoWhenTheyOutgrowTheMemory) {
    const TempDir dir;
    Driver sink{"torch_csv", dir.path()};
    OperatorSpans spans{sink};
    constexpr int count = 7001;  // a prime, and 7 MB of rows
    const std::string stack(1000, 'x');
    std::string expected;
    for (int i = 0; i < count; ++i) {
        const int start = i * 3001 % count;
        sink.send(spans.make(fmt::format("op{}", start), start, stack));
        expected += fmt::format("op{},,{},1.5,2.0,0,0,0,0\r\n", i, stack);
    }
    sink.finish();
    EXPECT_TRUE(operator_rows_in(dir) == expected);
}

TEST(TorchCsv, GivesEachFrameOfAStackALineAndKeepsFormulasAsText) {
    const TempDir dir;
    Driver sink{"torch_csv", dir.path()};
    OperatorSpans spans{sink};
    sink.send(spans.make("=a()", 1, "a.py(1): f;b.py(2): g"), spans.make("b", 2, "=\"x\";é"));
    sink.finish();
    EXPECT_EQ(operator_rows_in(dir),
              "'=a(),,\"a.py(1): f;\r\nb.py(2): g\",1.5,2.0,0,0,0,0\r\n"
              "b,,\"'=\"\"x\"\";\r\né\",1.5,2.0,0,0,0,0\r\n");
}

TEST(TorchTrace, IsValidJsonWhateverTheNamesHold) {
    const TempDir dir;
    Driver sink{"torch_trace", dir.path()};
    OperatorSpans spans{sink};
    sink.send(spans.make("a\"\\\n\xff", 1'700'000'000'000'000'001, "a.py(1): forward;C:\\b.py"));
    sink.finish();
    const boost::json::value event = boost::json::parse(read_file(dir / "trace_view.json")).at(0);
    EXPECT_EQ(event.at("name").as_string(), "a\"\\\n\uFFFD");
    EXPECT_EQ(event.at("ts").as_string(), "1700000000000000.001");
    EXPECT_EQ(event.at("args").at("Call stack").as_string(), "a.py(1): forward;\r\nC:\\b.py");
}

}  // namespace
}  // namespace npupipe::test
