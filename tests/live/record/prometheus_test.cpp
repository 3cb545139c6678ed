// The `prometheus` sink, scraped by a real server.
#include <netinet/in.h>
#include <sys/socket.h>

#include <boost/json.hpp>

#include "live/record/recording.hpp"

namespace npupipe::test {
namespace {

/// One that was free a moment ago.
std::string free_address() {
    const int probe = ::socket(AF_INET, SOCK_STREAM, 0);
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    EXPECT_EQ(::bind(probe, reinterpret_cast<sockaddr*>(&address), size), 0);
    ::getsockname(probe, reinterpret_cast<sockaddr*>(&address), &size);
    ::close(probe);
    return fmt::format("127.0.0.1:{}", ntohs(address.sin_port));
}

class Prometheus : public Record {
protected:
    void SetUp() override {
        if (fs::exists("/usr/bin/prometheus")) return;
        ASSERT_FALSE(folder_in("CI")) << "prometheus is not installed";
        GTEST_SKIP() << "Debian's prometheus is not installed";
    }

    Outcome shell(const std::string& line) const {
        return Process{{{"/bin/sh", "-c", line}, dir.path(), variables}}.wait();
    }

    /// Of a query with one result; -1 without any.
    double query(const std::string& expression) const {
        const Outcome answer =
            Process{{{"/usr/bin/promtool", "query", "instant", "-o", "json", "http://" + server, expression}}}.wait();
        if (answer.status != 0) return -1;
        const boost::json::array results = boost::json::parse(answer.out).as_array();
        return results.empty() ? -1 : std::stod(results[0].at("value").at(1).as_string().c_str());
    }

    std::string sink = free_address();
    std::string server = free_address();
};

TEST_F(Prometheus, AServerScrapesWhatTheTablesHold) {
    write_pipeline("", fmt::format("metrics: {{type: prometheus, inputs: [ops], listen: '{}', kernels: 3}}", sink));
    Process recorder{recording(
        {"sh", "-c", "\"$0\" --tasks 3000 --streams 2 --drop 0.002; echo ran; exec sleep 600", NPUPIPE_SIM_APP})};
    ASSERT_TRUE(recorder.prints("ran"));
    write_file(
        dir / "server.yml",
        fmt::format("scrape_configs: [{{job_name: a, scrape_interval: 200ms, static_configs: [{{targets: ['{}']}}]}}]",
                    sink));
    const Process scraper{{{"/usr/bin/prometheus", "--config.file=server.yml", "--storage.tsdb.path=data",
                            "--web.listen-address=" + server},
                           dir.path()}};
    ASSERT_TRUE(eventually([&] { return query("npupipe_tasks_total") > 0; }));

    const Outcome checked = shell(
        fmt::format("curl --silent --noproxy '*' http://{}/metrics | grep npupipe_ | promtool check metrics", sink));
    EXPECT_EQ(checked.status, 0) << checked.out << checked.err;
    variables.push_back("LISTEN=" + sink);
    EXPECT_THAT(npupipe({"record", source_dir / "configs/live.yaml", "--", "true"}).err,
                HasSubstr("the port is in use"));

    const double tasks_seen = query("npupipe_tasks_total");
    const double busy = query("npupipe_device_busy_seconds_total{device='0'}");
    const double kernels = query("sum(npupipe_kernel_duration_seconds_count)");
    const double missing = query("npupipe_ledger_records_total{reason='record_missing',severity='lost'}");
    EXPECT_EQ(query("count(npupipe_kernel_duration_seconds_count)"), 3 + 1);
    EXPECT_GT(query("npupipe_launch_latency_seconds_sum"), 0);
    EXPECT_GT(query("npupipe_clock_error_seconds"), 0);
    EXPECT_EQ(query("npupipe_complete"), 0);

    recorder.signal(SIGTERM);
    recorder.wait();
    EXPECT_EQ(tasks_seen, tasks().size());
    EXPECT_EQ(kernels, read_csv(dir / "out/op_summary.csv").size());
    EXPECT_NEAR(busy * 1e6, std::stod(read_csv(dir / "out/device_time.csv").at(0).at("Busy(us)")), 0.01);
    EXPECT_EQ(missing, boost::json::parse(read("stats.json")).at("lost").at("record_missing").as_int64());
}

}  // namespace
}  // namespace npupipe::test
