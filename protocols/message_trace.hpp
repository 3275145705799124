#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "models/topology/ids.hpp"
#include "protocols/calls.hpp"
#include "sim/units/units.hpp"

namespace fabrisim {

/// Names a message of the main job: the `number`th, from 1, that rank `from` sends to rank `to`. Those within
/// collectives count. One-sided calls, and collectives that the switches carry out, do not.
struct MessageName {
  RankId from = 0;
  RankId to = 0;
  std::int64_t number = 1;
};

/// A protocol moves one message of the program's by one or more transfers. This is what one of them is for.
enum class TransferRole : std::uint8_t {
  segment,
  eager_data,
  request_to_send,
  first_fragment,
  data,
  finish,
  clear_to_send,
  read_request,
  resend_request,
  acknowledgement
};
inline constexpr auto transfer_role_names =
    std::to_array<std::string_view>({"segment", "eager data", "request to send", "first fragment", "data", "finish",
                                     "clear to send", "read request", "resend request", "acknowledgement"});

struct TracedTransfer {
  TransferRole role{};
  RankId from = 0;
  RankId to = 0;
  /// Of the program's data, without headers.
  Bytes bytes;
  /// 0 within a node.
  std::int64_t packets = 0;
};

/// One thing that happens to a traced message.
struct TraceStep {
  enum class Kind : std::uint8_t {
    /// The program, or a collective algorithm, asks the library to send.
    send_call,
    /// The library has done its work, and gives a transfer to the node.
    transfer_start,
    /// The node passes a transfer between two of its cores: only a notification travels.
    shared_memory,
    /// The node moves a transfer over a link between two of its GPUs.
    gpu_link,
    /// The node gives a transfer to a NIC.
    nic_queue,
    /// A packet's head leaves the NIC. In a model without packets, the transfer's last byte does.
    nic_send,
    /// The same at a switch.
    switch_forward,
    /// A packet's tail, or the last byte, has reached the receiving NIC, and has spent the latency of both NICs.
    nic_receive,
    /// The node hands a whole transfer to the library.
    transfer_end,
    /// The message finds no receive, and waits in the unexpected queue.
    unexpected,
    /// The same, but there is no room for its data, which will have to be sent again.
    dropped,
    matched,
    send_complete,
    receive_complete
  };

  Kind kind{};
  Time time;
  /// The rank whose library or node takes the step. At a NIC it is the transfer's end there, and at a switch its
  /// sender.
  RankId rank = 0;
  /// An index into `MessageTrace::transfers`, unless the step is of the whole message.
  std::optional<std::size_t> transfer{};
  /// At a NIC or a switch: the ports by which it comes in and goes out, of which a NIC has only one.
  PortId input = no_port;
  PortId output = no_port;
  /// Which of the transfer's packets it is, from 1. Only the first and the last are followed.
  std::optional<std::int64_t> packet{};
  /// For a packet that leaves: the virtual channel that it takes, and how long it waited here.
  std::optional<std::uint32_t> channel{};
  std::optional<Time> queued{};
};
inline constexpr auto trace_step_names = std::to_array<std::string_view>(
    {"send_call", "transfer_start", "shared_memory", "gpu_link", "nic_queue", "nic_send", "switch_forward",
     "nic_receive", "transfer_end", "unexpected", "dropped", "matched", "send_complete", "receive_complete"});

/// What the library knows of a message when it is sent.
struct SentMessage {
  Bytes bytes;
  Protocol protocol{};
  bool in_collective = false;
};

/// One message's way, from the send call until both the send and the receive are complete, or the run ends.
struct MessageTrace {
  MessageName name;
  SentMessage message;
  /// In the order of their starts.
  std::vector<TracedTransfer> transfers{};
  /// In the order of time.
  std::vector<TraceStep> steps{};
};

/// What a library tells observers of a message that they follow.
struct LibraryStep {
  TraceStep::Kind kind{};
  RankId rank = 0;
  /// For `transfer_start` and `transfer_end`.
  TracedTransfer transfer{};
};

}  // namespace fabrisim
