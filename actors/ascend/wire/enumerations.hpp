// The vendor's names for the numbers in records. A number without a name is printed as it is.
#pragma once

#include <cstdint>
#include <string>

namespace npupipe::wire {

/// The kind of core that an operator runs on, such as AI_VECTOR_CORE.
std::string core_type_name(std::uint32_t value);

/// A task's type in the SoC log.
std::string sqe_type_name(std::uint32_t value);
std::string sqe_type_name_950(std::uint32_t value);
std::string sqe_type_name_310p(std::uint32_t value);
std::string sqe_type_name_910a(std::uint32_t value);
std::string subtask_type_name(std::uint32_t value);

/// Such as "host to device". An unknown one is called "other".
std::string copy_direction_name(std::uint32_t value);

/// Of a tensor.
std::string data_type_name(std::uint32_t value);
std::string format_name(std::uint32_t value);

/// Of communication.
std::string hccl_data_type_name(std::uint32_t value);
std::string link_name(std::uint32_t value);
std::string transport_name(std::uint32_t value);
std::string rdma_type_name(std::uint32_t value);

/// What holds device memory. An unknown one is called "other".
std::string module_name(std::uint32_t value);

}  // namespace npupipe::wire
