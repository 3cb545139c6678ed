// What a record says of one transfer of a collective. The host and the AI CPU report the same fields.
#pragma once

#include "decode/host_names.hpp"
#include "wire/enumerations.hpp"

namespace npupipe::actors {

template <class Wire>
CommunicationInfo transfer_of(const Wire& raw, HostNames& names) {
    const npupipe_communication facts{
        .name = names.text(raw.name),
        .group = names.text(raw.group),
        .data_type = names.enumerator(wire::hccl_data_type_name, raw.data_type),
        .link = names.enumerator(wire::link_name, raw.link),
        .transport = names.enumerator(wire::transport_name, raw.transport),
        .bytes = raw.bytes,
        .local_rank = raw.local_rank,
        .remote_rank = raw.remote_rank,
        .rank_count = raw.rank_count,
        .plane = raw.plane,
        .rdma_type = names.enumerator(wire::rdma_type_name, raw.rdma_type),
        .notify_id = raw.notify,
        .estimated_us = raw.estimated_us,
    };
    return {facts, raw.group};
}

}  // namespace npupipe::actors
