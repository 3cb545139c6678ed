// Fuzzes the readers of exported tables, of communication.json and of the profiler's settings.
#include <array>

#include "fuzz/imported_file.hpp"

namespace {

/// The text follows the opening of each file of settings, which lie beside a sound table.
void import_with_settings(const std::string& text) {
    using namespace npupipe::test;
    static const TempDir dir;
    write_file(dir / "profiler_info.json",
               R"({"config": {"common_config": {}, "experimental_config": {"_profiler_level": )" + text);
    write_file(dir / "profiler_metadata.json", R"({"distributed_args": {"world_size": 2, "rank": )" + text);
    import_file(write_file(dir / "kernel_details.csv", "Name,Start Time(us),Duration(us)\na,1.5,2\n"));
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* input, std::size_t size) {
    using namespace npupipe::test;
    constexpr std::array<std::string_view, 10> heads{
        "",
        "Name,Start Time(us),Duration(us)\n",
        "Op Name;OP Type;Task Start Time(us);Task Duration(us);Device_id;Model ID;Stream ID;Task Type;Step Id\n",
        "Name,Type,Duration(us),Start Time(us),Input Shapes,Input Data Types,Output Shapes,aiv_time(us),vec_ratio\n",
        "Device_id,Step,Computing,Communication(Not Overlapped),Communication,Free\n",
        "Component,Timestamp(us),Total Allocated(MB),Total Reserved(MB),Device Type\n",
        "Device_id,Component,Timestamp(us),Total Reserved(KB),Device\n",
        "Device_id,event,ddr(KB),hbm(KB),memory(KB),timestamp(us)\n",
        "Name,Size(KB),Allocation Time(us),Duration(us),Device\n",
        R"x({"step1": {"p2p": {"a_1_2_3@4": {"Communication Time Info": {"Start Timestamp(us)": 1, "Elapse Time(ms)": )x"};
    constexpr std::array<std::string_view, 12> phrases{"1780496172764284.271\t,",
                                                       "1.69512E+15,",
                                                       "9223372036854775807",
                                                       "hcom_allReduce__612_32_1,",
                                                       "AivKernel,",
                                                       "N/A,",
                                                       R"("""2,3;;4""",)",
                                                       "k<a,b>,",
                                                       "1.892,92;",
                                                       "COMMUNICATION",
                                                       "a,1.5,2\n",
                                                       "}}}}}"};
    if (size == 0) return 0;
    const std::string body = with_phrases({reinterpret_cast<const char*>(input) + 1, size - 1}, phrases);
    if (input[0] >= 0xE0) {
        import_with_settings(body);
    } else {
        import_bytes(std::string{heads[input[0] % heads.size()]} + body);
    }
    return 0;
}
