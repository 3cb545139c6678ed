// No file of the csv and jsonl sinks ever looks finished when it is not.
#include <sys/resource.h>

#include <csignal>
#include <set>

#include "driver.hpp"
#include "support/files.hpp"

namespace npupipe::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::set<std::string> files_in(const std::filesystem::path& dir) {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator{dir}) names.insert(entry.path().filename());
    return names;
}

/// Makes writes fail past a size, as they do on a full disk.
class SizeLimit {
public:
    explicit SizeLimit(rlim_t bytes) : handler_{std::signal(SIGXFSZ, SIG_IGN)} {
        ::getrlimit(RLIMIT_FSIZE, &before_);
        const rlimit limited{bytes, before_.rlim_max};
        ::setrlimit(RLIMIT_FSIZE, &limited);
    }
    ~SizeLimit() {
        ::setrlimit(RLIMIT_FSIZE, &before_);
        std::signal(SIGXFSZ, handler_);
    }

private:
    void (*handler_)(int);
    rlimit before_{};
};

class Files : public testing::TestWithParam<std::string> {
protected:
    const std::string type = GetParam();
    const std::string name = type == "csv" ? "task_time.csv" : "records.jsonl";
    const std::string partial = name + ".partial";
    TempDir dir;
};

INSTANTIATE_TEST_SUITE_P(Sinks, Files, testing::Values("csv", "jsonl"), [](const auto& test) { return test.param; });

TEST_P(Files, ArePartialUntilTheEndAndFlushShowsWhatIsInThem) {
    const auto folder = dir / "新 folder/below";
    Driver sink{type, folder};
    sink.send(sink.task(1, 2));
    sink.flush();
    EXPECT_THAT(files_in(folder), ElementsAre(partial));
    const std::string flushed = read_file(folder / partial);
    EXPECT_THAT(flushed, HasSubstr("AI_CORE"));

    sink.finish();
    EXPECT_THAT(files_in(folder), ElementsAre(name));
    EXPECT_EQ(read_file(folder / name), flushed);
}

TEST_P(Files, ThatCannotGrowFailWithTheirNameAndTheCause) {
    {
        Driver sink{type, dir.path()};
        const SizeLimit limit{100'000};
        EXPECT_THAT([&] { sink.send_all(std::vector(20'000, sink.task(1, 2))); },
                    fails_with((dir / partial).string(), "File too large"));
    }
    EXPECT_THAT(files_in(dir.path()), ElementsAre(partial));
}

TEST_P(Files, ThatAnotherSinkReplacedAreNotPublished) {
    Driver first{type, dir.path()};
    first.send(first.task(1, 2));
    Driver second{type, dir.path()};
    second.send(second.task(1, 2));
    EXPECT_THAT([&] { first.finish(); }, fails_with(partial, "its own folder"));
    EXPECT_THAT(files_in(dir.path()), ElementsAre(partial));
}

TEST(CsvFiles, ArePublishedOnlyIfEveryOneOfThemWasWritten) {
    const TempDir dir;
    Driver sink{"csv", dir.path()};
    sink.send_table("small", {"a"}, {integer(1)});
    sink.send_all(std::vector(100, sink.task(1, 2)));
    {
        const SizeLimit limit{1000};
        EXPECT_THAT([&] { sink.finish(); }, fails_with("task_time.csv.partial"));
    }
    EXPECT_THAT(files_in(dir.path()), ElementsAre("small.csv.partial", "task_time.csv.partial"));
}

}  // namespace
}  // namespace npupipe::test
