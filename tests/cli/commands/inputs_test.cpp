// How `export`, `diff` and `merge` find profiles: in files, in folders at any level, and in archives.
#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include "program.hpp"
#include "support/csv.hpp"

namespace npupipe::test {
namespace {

using testing::Contains;
using testing::IsSupersetOf;

struct Member {
    std::string name;
    std::string content;
    std::string link;     ///< makes it a symbolic link
    std::string same_as;  ///< makes it a hard link
};

class Inputs : public Program {
protected:
    Inputs() {
        fs::create_directory(dir / "tmp");
        variables = {"TMPDIR=" + (dir / "tmp").string()};
    }
    void TearDown() override { EXPECT_TRUE(fs::is_empty(dir / "tmp")) << "a scratch folder was left behind"; }

    /// A table of kernels as torch_npu writes it, years before any simulated capture.
    static std::string table(int kernels) {
        std::string text = "Name,Type,Accelerator Core,Start Time(us),Duration(us)\n";
        for (int i = 0; i < kernels; ++i) text += fmt::format("add,Add,AI_CORE,17000000000{:05}.000\t,2.5\n", 10 * i);
        return text;
    }

    /// Its form follows from its name. A .gz that is no .tar.gz has one member.
    void pack(const std::string& name, const std::vector<Member>& members) const {
        const std::unique_ptr<archive, int (*)(archive*)> writer{archive_write_new(), archive_write_free};
        const bool is_tar = name.find(".tar") != std::string::npos;
        (is_tar                   ? archive_write_set_format_gnutar
         : name.ends_with(".zip") ? archive_write_set_format_zip
                                  : archive_write_set_format_raw)(writer.get());
        if (name.ends_with(".gz")) archive_write_add_filter_gzip(writer.get());
        if (name.ends_with(".zst")) archive_write_add_filter_zstd(writer.get());
        fs::create_directories((dir / name).parent_path());
        ASSERT_EQ(archive_write_open_filename(writer.get(), (dir / name).c_str()), ARCHIVE_OK);
        for (const Member& member : members) {
            const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry{archive_entry_new(),
                                                                                 archive_entry_free};
            archive_entry_set_pathname(entry.get(), member.name.c_str());
            archive_entry_set_mode(entry.get(), (member.link.empty() ? AE_IFREG : AE_IFLNK) | 0644);
            if (!member.link.empty()) archive_entry_set_symlink(entry.get(), member.link.c_str());
            if (!member.same_as.empty()) archive_entry_set_hardlink(entry.get(), member.same_as.c_str());
            archive_entry_set_size(entry.get(), std::ssize(member.content));
            ASSERT_EQ(archive_write_header(writer.get(), entry.get()), ARCHIVE_OK);
            archive_write_data(writer.get(), member.content.data(), member.content.size());
        }
    }

    std::vector<Member> members_of(const std::string& folder) const {
        std::vector<Member> members;
        for (const fs::path& file : fs::recursive_directory_iterator{dir / folder}) {
            if (is_regular_file(file)) members.push_back({file.lexically_relative(dir.path()), read_file(file)});
        }
        return members;
    }

    int kernels_in(const fs::path& folder) const {
        int count = 0;
        for (const CsvRow& row : read_csv(dir / folder / "operators.csv")) count += std::stoi(row.at("Count"));
        return count;
    }

    std::set<std::string> folders_in(const fs::path& folder) const {
        std::set<std::string> names = names_in(folder);
        std::erase_if(names, [&](const std::string& name) { return !is_directory(dir / folder / name); });
        return names;
    }

    void expect_refusal(const std::string& input, const std::string& message) const {
        const Outcome outcome = npupipe({"export", input, "-o", "refused"});
        EXPECT_EQ(outcome.status, 1) << input;
        EXPECT_THAT(outcome.err, AllOf(HasSubstr(message), Not(HasSubstr(dir / "tmp"))));
        EXPECT_FALSE(exists(dir / "refused"));
    }
};

TEST_F(Inputs, AMissingFolderForTemporaryFilesIsNamedAsTheCause) {
    pack("kernels.tar", {{"kernel_details.csv", table(3)}});
    variables = {"TMPDIR=" + (dir / "absent").string()};
    expect_refusal("kernels.tar", "TMPDIR");
}

TEST_F(Inputs, RawDataComesFirstAndTheVendorsOutputPointsToIt) {
    const std::string truth = capture("w_ascend_pt/PROF_1");
    write_file(dir / "w_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv", table(7));
    EXPECT_THAT(succeed({"export", "w_ascend_pt", "-o", "out"}),
                testing::EndsWith("Read w_ascend_pt/PROF_1 (the raw capture)\n"));
    EXPECT_EQ(read("out/task_time.csv"), truth);
    npupipe({"export", "w_ascend_pt/ASCEND_PROFILER_OUTPUT", "w_ascend_pt/PROF_1", "-o", "out"});
    EXPECT_EQ(read("out/task_time.csv"), truth);

    const Outcome outcome = npupipe({"export", "w_ascend_pt/ASCEND_PROFILER_OUTPUT", "-o", "out"});
    EXPECT_THAT(outcome.err, HasSubstr("w_ascend_pt has more"));
    EXPECT_THAT(outcome.out, testing::EndsWith("w_ascend_pt (kernel_details.csv)\n"));
    EXPECT_EQ(kernels_in("out"), 7);
}

TEST_F(Inputs, TheVendorsOutputIsReadWhereTheRawDataCannotBe) {
    for (const std::string output :
         {"ASCEND_PROFILER_OUTPUT/kernel_details.csv", "PROF_1/mindstudio_profiler_output/op_summary_1.csv"}) {
        fs::remove_all(dir / "w");
        capture("w/PROF_1");
        fs::remove_all(dir / "w/PROF_1/device_0/data");
        write_file(dir / "w" / output, table(7));
        EXPECT_THAT(npupipe({"export", "w", "-o", "out"}).err, HasSubstr("in place of the raw data"));
        EXPECT_EQ(kernels_in("out"), 7) << output;
    }
}

TEST_F(Inputs, SubfoldersAreNamedByWhatTellsTheirPathsApart) {
    capture("in/raw/deep/PROF_1");
    write_file(dir / "in/new/r0/x/kernel_details.csv", table(1));
    write_file(dir / "in/new/r1/x/kernel_details.csv", table(2));
    write_file(dir / "in/pair/a_op_summary.csv", table(3));
    write_file(dir / "other.csv", table(4));
    npupipe({"export", "in/raw", "in/new", "in/pair", "in/new/r0", "-o", "out"});
    EXPECT_EQ(folders_in("out"), (std::set<std::string>{"raw", "new_r0", "new_r1", "pair"}));
    EXPECT_EQ(kernels_in("out/new_r1"), 2);
    npupipe({"export", "other.csv", "in/pair/a_op_summary.csv", "-o", "out"});
    EXPECT_EQ(folders_in("out"), (std::set<std::string>{"other", "in"}));
}

TEST_F(Inputs, CapturesOfOneNameInFoldersOfRanksKeepThatName) {
    capture("in/rank0/PROF_1");
    capture("in/rank1/PROF_1");
    capture("in/rank2/PROF_2");
    capture("in/other/PROF_1");
    npupipe({"export", "in", "-o", "out"});
    EXPECT_EQ(folders_in("out"), (std::set<std::string>{"rank0_PROF_1", "rank1_PROF_1", "rank2", "other"}));
}

TEST_F(Inputs, AJobExportedIntoItsOwnFolderWritesNothingBesideAProfile) {
    succeed({"sim", "-o", "job", "--ranks", "2", "--tasks", "300"});
    name_captures_apart("job");
    for (int run = 0; run < 2; ++run) succeed({"export", "job", "-o", "job"});
    EXPECT_EQ(folders_in("job"), (std::set<std::string>{"rank_0", "rank_0_results", "rank_1", "rank_1_results"}));
    succeed({"export", "job", "-o", "job", "--analyses", "none"});
    EXPECT_THAT(names_in("job"), Not(Contains("ranks.csv"))) << "it would be all zeros";
}

TEST_F(Inputs, NeitherAnEarlierResultNorACopyOfACapturesTableIsAProfile) {
    const std::string truth = capture("in/PROF_1");
    succeed({"export", "in", "-o", "in/results", "--format", "csv,sqlite"});
    succeed({"export", "in", "-o", "in"});
    succeed({"export", "in", "-o", "out"});
    EXPECT_EQ(read("out/task_time.csv"), truth);

    write_file(dir / "in/kept/op_summary.csv", read("out/op_summary.csv"));
    write_file(dir / "in/another/op_summary.csv", table(5));
    EXPECT_THAT(npupipe({"export", "in", "-o", "out"}).err, HasSubstr("in/kept/op_summary.csv is left out"));
    EXPECT_EQ(folders_in("out"), (std::set<std::string>{"PROF_1", "another"}));
}

TEST_F(Inputs, ATableIsNeverOverwrittenByItsOwnExport) {
    write_file(dir / "in/kernel_details.csv", table(7));
    const Outcome outcome = npupipe({"export", "in", "-o", "in", "--force"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("kernel_details.csv is an input"));
    EXPECT_EQ(names_in("in").size(), 1);
}

TEST_F(Inputs, WhatIsNotReadIsNamedForWhatItIs) {
    write_file(dir / "in/op/PipeUtilization.csv", "block_id,sub_block_id,aic_time(us)\n0,cube0,2.5\n");
    expect_refusal("in", "`msprof op`");
    pack("op.zip", members_of("in"));
    expect_refusal("op.zip", "op.zip/in/op/PipeUtilization.csv is a part of the output of `msprof op`");
    write_file(dir / "in/run/kernel_details.csv", table(7));
    EXPECT_THAT(npupipe({"export", "in", "-o", "out"}).err, HasSubstr("note: in/op/PipeUtilization.csv is"));
    EXPECT_EQ(kernels_in("out"), 7);
}

TEST_F(Inputs, TheOutputOfMsprofOpIsLeftOutBesideAnotherProfile) {
    write_file(dir / "in/OPPROF_1/OpBasicInfo.csv", "Op Name,Op Type,Task Duration(us)\nadd,vector,2.5\n");
    pack("op.zip", members_of("in"));
    succeed({"export", "op.zip", "-o", "alone"});
    EXPECT_EQ(kernels_in("alone"), 1);
    write_file(dir / "in/run/kernel_details.csv", table(7));
    EXPECT_THAT(npupipe({"export", "in", "-o", "out"}).err,
                HasSubstr("note: in/OPPROF_1 is the output of `msprof op`"));
    EXPECT_EQ(kernels_in("out"), 7);
}

TEST_F(Inputs, EachKindOfArchiveGivesWhatItsFolderGives) {
    const std::string truth = capture("性能/PROF_1");
    std::vector<Member> members = members_of("性能");
    members.push_back({"__MACOSX/other/PROF_2/host/info.json", "{"});
    members.push_back({"性能/._more.zip", "junk"});
    for (const std::string name : {"a.tar.gz", "a.tar.zst", "a.zip"}) {
        pack(name, members);
        EXPECT_THAT(succeed({"export", name, "-o", "out"}),
                    HasSubstr("Read " + name + "/性能/PROF_1 (the raw capture)"));
        EXPECT_EQ(read("out/task_time.csv"), truth) << name;
        EXPECT_THAT(read("out/manifest.json"), HasSubstr(name + "/性能/PROF_1\"]"));
    }
    succeed({"export", "a.zip", "-o", "db", "--format", "csv,sqlite"});
    pack("packed/msprof_1.db.gz", {{"data", read("db/msprof.db")}});
    EXPECT_EQ(npupipe({"export", "packed/msprof_1.db.gz", "-o", "out"}).status, 0);
    EXPECT_EQ(kernels_in("out"), kernels_in("db"));
}

TEST_F(Inputs, AJobOfArchivesIsMergedResumedTracedAndCompared) {
    succeed({"sim", "-o", "job", "--ranks", "2", "--tasks", "500"});
    name_captures_apart("job");
    succeed({"export", "job", "-o", "plain"});
    pack("in/rank_0.tar.gz", members_of("job/rank_0"));
    pack("in/rank_1.zip", members_of("job/rank_1"));
    pack("all.tar", members_of("in"));
    for (const std::string input : {"in", "all.tar"}) {
        succeed({"export", input, "-o", "out"});
        EXPECT_EQ(folders_in("out"), (std::set<std::string>{"rank_0", "rank_1"}));
        EXPECT_EQ(read("out/ranks.csv"), read("plain/ranks.csv"));
        EXPECT_THAT(succeed({"export", input, "-o", "out"}), HasSubstr("unchanged"));
        EXPECT_THAT(succeed({"merge", "out", "-o", "out", "--trace", "0-1"}), HasSubstr("Wrote 2 ranks"));
    }
    EXPECT_THAT(succeed({"diff", "all.tar/in/rank_1.zip", "plain/rank_1", "--fail-over", "0"}),
                HasSubstr("0 regressions"));
}

TEST_F(Inputs, NoMemberLandsOutsideTheScratchFolder) {
    const Member kernels{"kernel_details.csv", table(7)};
    pack("up.tar", {kernels, {"a/../../../../../escaped", "x"}});
    expect_refusal("up.tar", "would land outside");
    pack("link.tar", {kernels, {"door", "", dir.path()}, {"door/escaped", "x"}, {dir / "escaped", "x"}});
    EXPECT_EQ(npupipe({"export", "link.tar", "-o", "out"}).status, 0);
    EXPECT_THAT(names_in("."), Not(Contains("escaped")));
}

TEST_F(Inputs, AnArchiveThatBeginsWithATableIsNotTakenForThatTable) {
    for (const std::string name : {"a.tar", "a.tar.gz", "a.zip"}) {
        pack(name, {{"a_long_name_of_a_table.csv", table(7)}});
        succeed({"export", name, "-o", "out"});
        EXPECT_EQ(kernels_in("out"), 7) << name;
    }
}

TEST_F(Inputs, AHardLinkReachesOnlyMembersOfItsArchive) {
    const std::string own = write_file(dir / "own.txt", table(9));
    pack("inner.tar", {{"a/kernel_details.csv", table(7)}, {"b/kernel_details.csv", "", "", "a/kernel_details.csv"}});
    succeed({"export", "inner.tar", "-o", "both"});
    EXPECT_EQ(kernels_in("both/b"), 7);
    pack("outer.tar", {{"stolen.csv", "", "", own}, {"door", "", "", own}, {"door", table(7)}});
    succeed({"export", "outer.tar", "-o", "out"});
    EXPECT_EQ(kernels_in("out"), 7);
    EXPECT_EQ(read("own.txt"), table(9));
    pack("up.tar", {{"door", "", "", "../../../../own.txt"}});
    expect_refusal("up.tar", "would land outside");
}

TEST_F(Inputs, AnArchiveThatIsDamagedOrPastALimitIsRefused) {
    capture("in");
    for (const std::string name : {"cut.tar.gz", "cut.zip"}) {
        pack(name, members_of("in"));
        fs::resize_file(dir / name, 5000);
        expect_refusal(name, "damaged");
    }
    pack("0.zip", {{"kernel_details.csv", table(7)}});
    for (int level = 1; level <= 3; ++level)
        pack(fmt::format("{}.zip", level), {{"inner.zip", read(fmt::format("{}.zip", level - 1))}});
    EXPECT_EQ(npupipe({"export", "2.zip", "-o", "out"}).status, 0);
    expect_refusal("3.zip", "3.zip/inner.zip/inner.zip/inner.zip: archives may lie at most 3 deep");
    pack("bomb.tar.zst", {{"zeros", std::string(300 << 20, '\0')}});
    expect_refusal("bomb.tar.zst", "more than 300 times its size");
}

TEST_F(Inputs, DiffTakesTablesAndSaysWhatTheyCannotTell) {
    write_file(dir / "a/kernel_details.csv", table(7));
    write_file(dir / "b/renamed.txt", table(9));
    const Outcome outcome = npupipe({"diff", "a", "b/renamed.txt", "--json"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out, AllOf(HasSubstr(R"("busy_ns":22500)"), HasSubstr(R"("host_bound":null)")));
}

TEST_F(Inputs, AFilterMayLeaveSomeCapturesOfAJobOutButNotAll) {
    write_file(dir / "two.yaml", "{tasks: 300, devices: 2}");
    succeed({"sim", "-o", "in/two", "--scenario", "two.yaml"});
    capture("in/one/PROF_1");
    EXPECT_THAT(succeed({"export", "in", "-o", "out", "--devices", "1", "--strict"}), HasSubstr("keeps nothing of it"));
    EXPECT_EQ(folders_in("out"), std::set<std::string>{"two"});
    const Outcome outcome = npupipe({"export", "in", "-o", "out", "--devices", "5"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("the filter keeps nothing of any of the 2 captures"));
    EXPECT_THAT(names_in("out/two"), IsSupersetOf({"op_summary.csv"}));
}

TEST_F(Inputs, AJobWithACaptureThatFailedIsNotComplete) {
    capture("in/PROF_1");
    write_file(dir / "in/PROF_2/host/info.json", "{");
    EXPECT_EQ(npupipe({"export", "in", "-o", "out"}).status, 1);
    EXPECT_THAT(read("out/stats.json"), AllOf(HasSubstr(R"("complete":false)"), HasSubstr(R"("profile_failed":1)")));
}

}  // namespace
}  // namespace npupipe::test
