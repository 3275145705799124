#include "tools/report/message_trace_report.hpp"

#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/report/table.hpp"

namespace fabrisim {
namespace {

class MessageTraceReport {
 public:
  explicit MessageTraceReport(const Result& result)
      : trace_(result.message_trace.value()),
        topology_(*result.machine().topology),
        wiring_(topology_.wiring()),
        placement_(result.placement()) {}

  [[nodiscard]] Json data() const {
    Json::array_t transfers;
    for (const TracedTransfer& transfer : trace_.transfers) {
      transfers.push_back({{"role", role_of(transfer)},
                           {"from", transfer.from},
                           {"to", transfer.to},
                           {"bytes", transfer.bytes},
                           {"packets", transfer.packets}});
    }
    Json::array_t steps;
    for (const TraceStep& step : trace_.steps) {
      steps.push_back({{"time_s", step.time},
                       {"step", trace_step_names[static_cast<std::size_t>(step.kind)]},
                       {"place", place_of(step)},
                       {"transfer", step.transfer},
                       {"packet", step.packet},
                       {"in_port", switch_port(step.input)},
                       {"out_port", switch_port(step.output)},
                       {"virtual_channel", step.channel},
                       {"queued_s", step.queued}});
    }
    return {{"from", trace_.name.from},      {"to", trace_.name.to},   {"number", trace_.name.number},
            {"bytes", trace_.message.bytes}, {"protocol", protocol()}, {"in_collective", trace_.message.in_collective},
            {"transfers", transfers},        {"steps", steps}};
  }

  [[nodiscard]] std::string text() const {
    const Time start = trace_.steps.front().time;
    Table table("rlll");
    table.row({"ns", "where", "what", "step"});
    for (const TraceStep& step : trace_.steps) {
      table.row(
          {fmt::format("{:.1f}", (step.time - start).real() / 1e3), place_of(step), subject_of(step), words_for(step)});
    }
    const bool received = std::ranges::count(trace_.steps, TraceStep::Kind::receive_complete, &TraceStep::kind) > 0;
    return table.section(fmt::format("Message {} from rank {} to rank {}: {}, {}{}, sent at {}", trace_.name.number,
                                     trace_.name.from, trace_.name.to, show(trace_.message.bytes), protocol(),
                                     trace_.message.in_collective ? ", in a collective" : "", show(start))) +
           (received ? "" : "  The run ends before it is received.\n");
  }

 private:
  static std::string_view role_of(const TracedTransfer& transfer) {
    return transfer_role_names[static_cast<std::size_t>(transfer.role)];
  }
  [[nodiscard]] std::string_view protocol() const {
    return protocol_names[static_cast<std::size_t>(trace_.message.protocol)];
  }
  /// Numbered within the switch; nothing for a NIC's.
  [[nodiscard]] std::optional<std::uint32_t> switch_port(PortId port) const {
    if (port == no_port || wiring_.is_nic(port)) return std::nullopt;
    return port - wiring_.first_port(wiring_.owner(port));
  }

  [[nodiscard]] std::string place_of(const TraceStep& step) const {
    if (const PortId port = std::min(step.input, step.output); port != no_port) {
      if (!wiring_.is_nic(port)) return topology_.switch_name(wiring_.owner(port));
      const NodeId node = wiring_.owner(port);
      return fmt::format("{}/nic{}", topology_.node_name(node), wiring_.nic_at(port) - wiring_.first_nic(node));
    }
    if (step.kind == TraceStep::Kind::shared_memory || step.kind == TraceStep::Kind::gpu_link)
      return topology_.node_name(placement_[step.rank].node);
    return fmt::format("rank {}", step.rank);
  }

  /// Such as "data 2, packet 16/16". Transfers are numbered only where several have one role.
  [[nodiscard]] std::string subject_of(const TraceStep& step) const {
    if (!step.transfer) return "";
    const TracedTransfer& transfer = trace_.transfers[*step.transfer];
    const auto count_among = [&](std::size_t first_so_many) {
      return std::ranges::count(std::span(trace_.transfers).first(first_so_many), transfer.role, &TracedTransfer::role);
    };
    std::string subject(role_of(transfer));
    if (count_among(trace_.transfers.size()) > 1) subject += fmt::format(" {}", count_among(*step.transfer + 1));
    if (step.packet && transfer.packets > 1) subject += fmt::format(", packet {}/{}", *step.packet, transfer.packets);
    return subject;
  }

  [[nodiscard]] std::string words_for(const TraceStep& step) const {
    using enum TraceStep::Kind;
    const TracedTransfer transfer = step.transfer ? trace_.transfers[*step.transfer] : TracedTransfer();
    const std::string leaving =
        step.channel && step.queued ? fmt::format(", VC {}, queued {}", *step.channel, show(*step.queued)) : "";
    switch (step.kind) {
      case send_call: return "the send is called";
      case transfer_start:
        return fmt::format("the library gives {} to the node", transfer.bytes.zero() ? "it" : show(transfer.bytes));
      case shared_memory: return "goes through shared memory";
      case gpu_link: return "goes over a link between GPUs";
      case nic_queue: return "the NIC takes it, as " + counted(transfer.packets, "packet");
      case nic_send: return (step.packet ? "the head leaves" : "the last byte leaves") + leaving;
      case switch_forward:
        return fmt::format("in port {}, out port {}{}", switch_port(step.input).value_or(0),
                           switch_port(step.output).value_or(0), leaving);
      case nic_receive: return step.packet ? "the tail has arrived" : "the last byte has arrived";
      case transfer_end: return "the node gives it to the library";
      case unexpected: return "no receive is posted: it joins the unexpected queue";
      case dropped: return "no receive is posted, and there is no room: its data is dropped";
      case matched: return "it matches a receive";
      case send_complete: return "the send is complete";
      case receive_complete: return "the receive is complete";
    }
    return "";
  }

  const MessageTrace& trace_;
  const Topology& topology_;
  const Wiring& wiring_;
  const Placement& placement_;
};

}  // namespace

void add_message_trace(Report& report, const Result& result) {
  const MessageTraceReport trace(result);
  report.data["message_trace"] = trace.data();
  report.text += trace.text();
}

}  // namespace fabrisim
