// Fuzzes the readers of exported tables, and of communication.json.
#include <array>

#include "fuzz/imported_file.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* input, std::size_t size) {
    using namespace npupipe::test;
    constexpr std::array<std::string_view, 8> heads{
        "",
        "Name,Start Time(us),Duration(us)\n",
        "Op Name;OP Type;Task Start Time(us);Task Duration(us);Device_id;Model ID;Stream ID;Task Type;Step Id\n",
        "Name,Type,Duration(us),Start Time(us),Input Shapes,Input Data Types,Output Shapes,aiv_time(us),vec_ratio\n",
        "Device_id,Step,Computing,Communication(Not Overlapped),Communication,Free\n",
        "Component,Timestamp(us),Total Allocated(MB),Total Reserved(MB),Device Type\n",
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
    import_bytes(std::string{heads[input[0] % heads.size()]} +
                 with_phrases({reinterpret_cast<const char*>(input) + 1, size - 1}, phrases));
    return 0;
}
