#include "mpi_replay/formats/pytorch/chakra_nodes.hpp"

#include <array>
#include <limits>
#include <protozero/pbf_reader.hpp>

#include "sim/error.hpp"
#include "sim/text.hpp"
#include "sim/units/quantity.hpp"

namespace fabrisim::pytorch {
namespace {

using protozero::pbf_reader;
using Wire = protozero::pbf_wire_type;

constexpr Bytes message_limit = mebibytes(64);

// The field numbers of et_def.proto.
enum NodeField : std::uint8_t {
  id_field = 1,
  name_field,
  type_field,
  control_field,
  data_field,
  start_field,
  duration_field,
  inputs_field,
  attribute_field = 10
};
enum AttributeField : std::uint8_t {
  key_field = 1,
  double_field = 3,
  float_field = 5,
  sint32_field = 15,
  sint64_field = 17,
  string_field = 29
};

// protozero only asserts that a field has the wire type that it is read as.
void expect_wire(const pbf_reader& message, Wire wire) {
  if (message.wire_type() != wire) throw InputError("field {} has the wrong type for Chakra's schema", message.tag());
}
std::uint64_t varint_of(pbf_reader& message) {
  expect_wire(message, Wire::varint);
  return message.get_uint64();
}
std::string_view text_of(pbf_reader& message) {
  expect_wire(message, Wire::length_delimited);
  const protozero::data_view view = message.get_view();
  return {view.data(), view.size()};
}
pbf_reader message_in(std::string_view bytes) { return {bytes.data(), bytes.size()}; }

/// Writers differ in the types that they give an attribute, so any number will do.
struct Attribute {
  std::string_view key;
  std::string_view text;
  std::int64_t number = 0;

  explicit Attribute(pbf_reader message) {
    while (message.next()) {
      if (message.tag() == key_field) {
        key = text_of(message);
      } else if (message.tag() == string_field) {
        text = text_of(message);
        number = to_integer(text).value_or(-1);
      } else {
        read_number(message);
      }
    }
  }

  void read_number(pbf_reader& message) {
    const auto rounded = [](double real) { return std::abs(real) < 9e18 ? std::llround(real) : -1; };
    const bool is_signed = message.tag() == sint32_field || message.tag() == sint64_field;
    switch (message.wire_type()) {
      case Wire::varint: number = is_signed ? message.get_sint64() : message.get_int64(); break;
      case Wire::fixed64:
        number = message.tag() == double_field ? rounded(message.get_double()) : message.get_sfixed64();
        break;
      case Wire::fixed32:
        number = message.tag() == float_field ? rounded(message.get_float()) : message.get_sfixed32();
        break;
      default: message.skip();
    }
  }

  [[nodiscard]] std::int64_t up_to(std::int64_t limit) const {
    if (number < 0 || number > limit)
      throw InputError("`{}` is {}; expected 0 up to the limit of {}", key, number, with_commas(limit));
    return number;
  }
};

/// The attributes of a node that communicates.
struct CallAttributes {
  std::optional<std::int64_t> type, source, destination;
  std::optional<Bytes> bytes;
  std::int32_t tag = 0;
  std::string group;
};

class NodeReader {
 public:
  explicit NodeReader(const std::filesystem::path& path) : file_(path) {}

  ChakraNodes read() {
    for (bool is_first = true;; is_first = false) {
      const Bytes offset = file_.offset();
      try {
        const std::optional<std::string_view> message = next_message();
        if (!message) break;
        if (!is_first || !is_metadata(message_in(*message))) read_node(message_in(*message));
      } catch (const protozero::exception&) {
        throw InputError("byte {}: this is no message of Chakra's; the file is damaged, or of another format",
                         with_commas(offset.count()));
      } catch (const InputError& error) {
        throw InputError("byte {}: {}", with_commas(offset.count()), error.what());
      }
    }
    if (found_.nodes.empty()) throw InputError("it has no nodes; is the file whole?");
    fill_in_groups();
    return std::move(found_);
  }

 private:
  /// Each has its length before it, as a varint.
  std::optional<std::string_view> next_message() {
    std::uint64_t length = 0;
    for (unsigned shift = 0;; shift += 7) {
      const std::string_view byte = file_.read(1);
      if (byte.empty() && shift == 0) return std::nullopt;
      if (byte.empty()) throw InputError("the file ends within a message; is it whole?");
      const auto bits = static_cast<std::uint8_t>(byte.front());
      length |= std::uint64_t{bits & 0x7fU} << shift;
      if (shift > 28 || std::cmp_greater(length, message_limit.count()))
        throw InputError("a message is past the limit of {}; is this a Chakra trace?", show(message_limit));
      if (bits < 0x80) break;
    }
    const std::string_view message = file_.read(length);
    if (message.size() < length) throw InputError("the file ends within a message; is it whole?");
    return message;
  }

  /// Early writers start with a node, which has numbers where the metadata has only a text and attributes.
  static bool is_metadata(pbf_reader message) {
    for (; message.next(); message.skip()) {
      if (message.tag() > 2 || message.wire_type() != Wire::length_delimited) return false;
    }
    return true;
  }

  static void read_ids(pbf_reader& message, std::vector<std::uint64_t>& ids) {
    if (message.wire_type() == Wire::length_delimited) {
      for (const std::uint64_t id : message.get_packed_uint64()) ids.push_back(id);
    } else {
      ids.push_back(varint_of(message));
    }
    if (ids.size() > dependency_limit)
      throw InputError("past the limit of {} dependencies", with_commas(dependency_limit));
  }

  static Clock microseconds_in(std::uint64_t count) {
    if (count > 3'000'000'000'000'000) throw InputError("a time is past the limit of 95 years");
    return std::chrono::microseconds(count);
  }

  void read_node(pbf_reader message) {
    if (found_.nodes.size() == event_limit) throw InputError("past the limit of {} nodes", with_commas(event_limit));
    ChakraNode node;
    CallAttributes call;
    std::string_view name;
    std::string_view inputs;
    has_stream_ = false;
    while (message.next()) {
      switch (message.tag()) {
        case id_field: node.id = varint_of(message); break;
        case name_field: name = text_of(message); break;
        case type_field: node.type = type_of(varint_of(message)); break;
        case control_field: read_ids(message, found_.control_dependencies); break;
        case data_field: read_ids(message, found_.data_dependencies); break;
        case start_field: node.start = microseconds_in(varint_of(message)); break;
        case duration_field: node.duration = time_between({}, microseconds_in(varint_of(message))); break;
        case inputs_field: inputs = text_of(message); break;
        case attribute_field: read_attribute(Attribute(message_in(text_of(message))), node, call); break;
        default: message.skip();
      }
    }
    if (!found_.nodes.empty() && found_.nodes.back().id == node.id)
      throw InputError("two nodes have the id {}", node.id);
    if (name.find("process_group:init") != std::string_view::npos) read_groups(message_in(inputs));
    node.data_end = found_.data_dependencies.size();
    node.control_end = found_.control_dependencies.size();
    add_communication(node, name, call);
    found_.nodes.push_back(node);
  }

  static ChakraNode::Type type_of(std::uint64_t number) {
    if (number > static_cast<std::uint64_t>(ChakraNode::Type::collective))
      throw InputError("a node has the unknown type {}", number);
    return static_cast<ChakraNode::Type>(number);
  }

  void read_attribute(const Attribute& attribute, ChakraNode& node, CallAttributes& call) {
    const std::string_view key = attribute.key;
    if (key == "is_cpu_op") node.on_host = attribute.number != 0;
    if (key == "stream" || (key == "tid" && !has_stream_)) node.lane = attribute.number;
    if (key == "stream") has_stream_ = true;
    if (key == "ts" && attribute.number > 0) node.start = microseconds_in(static_cast<std::uint64_t>(attribute.number));
    if (key == "rf_id") found_.is_converted = true;
    if (key == "num_ops") node.flops = static_cast<double>(attribute.up_to(std::numeric_limits<std::int64_t>::max()));
    if (key == "tensor_size") node.tensor = Bytes(attribute.up_to(size_limit.count()));
    if (key == "comm_type") call.type = attribute.number;
    if (key == "comm_size") call.bytes = Bytes(attribute.up_to(size_limit.count()));
    if (key == "comm_src") call.source = attribute.up_to(world_limit);
    if (key == "comm_dst") call.destination = attribute.up_to(world_limit);
    if (key == "comm_tag")
      call.tag = static_cast<std::int32_t>(attribute.up_to(std::numeric_limits<std::int32_t>::max()));
    if (key == "pg_name")
      call.group = attribute.text.empty() && attribute.number != 0 ? std::to_string(attribute.number) : attribute.text;
  }

  void add_communication(ChakraNode& node, std::string_view name, const CallAttributes& attributes) {
    using enum Collective;
    static constexpr std::array kinds{
        allreduce, reduce, allgather, gather, scatter, bcast, alltoall, reduce_scatter_block, reduce_scatter_block,
        barrier};
    const bool is_typed = node.type >= ChakraNode::Type::send;
    // The host's side of a collective has its type too, but none of its attributes.
    if (node.on_host ? !is_typed || (!attributes.type && !attributes.bytes)
                     : !is_typed && !is_nccl_kernel(name) && !is_foreign_transfer(name))
      return;
    Communication call{
        .name = std::string(is_foreign_transfer(name) ? foreign_transfer
                                                      : name.substr(0, std::min<std::size_t>(name.find('('), 40))),
        .bytes = attributes.bytes,
        .tag = attributes.tag,
        .group = groups_.try_emplace(attributes.group, groups_.size()).first->second,
        .stream = node.lane.value_or(0)};
    if (call.name.empty()) call.name = "a node without a name";
    if (!call.bytes && !node.tensor.zero()) call.bytes = node.tensor;
    if (node.type == ChakraNode::Type::send || node.type == ChakraNode::Type::receive) {
      call.kind = node.type == ChakraNode::Type::send ? OpKind::send : OpKind::receive;
      call.peer = call.kind == OpKind::send ? attributes.destination : attributes.source;
    } else if (attributes.type && *attributes.type >= 0 && *attributes.type < std::ssize(kinds)) {
      call.kind = OpKind::collective;
      call.collective = kinds[static_cast<std::size_t>(*attributes.type)];
    }
    node.communication = found_.communications.size();
    found_.communications.push_back(std::move(call));
  }

  /// The converter prints a Python list, whose one string is the groups' JSON.
  void read_groups(pbf_reader inputs) {
    if (!inputs.next(1)) return;
    std::string text(text_of(inputs));
    std::erase(text, '\\');
    const std::size_t first = text.find("[{");
    const std::size_t last = text.rfind("}]");
    if (first == std::string::npos || last == std::string::npos || last < first) return;
    GroupListReader reader(listed_);
    at_place("the list of process groups",
             [&] { read_json(std::string_view(text).substr(first, last + 2 - first), reader); });
  }

  void fill_in_groups() {
    found_.groups.resize(groups_.size());
    for (const auto& [name, index] : groups_) found_.groups[index].name = name;
    for (const ProcessGroup& group : listed_) {
      // Only the default group lists no ranks.
      if (group.members.empty()) found_.world_size = std::max(found_.world_size, group.size);
      if (const auto used = groups_.find(group.name); used != groups_.end()) found_.groups[used->second] = group;
    }
    // Calls that name no group can only be on the one that there is.
    if (const auto unnamed = groups_.find(""); unnamed != groups_.end() && listed_.size() == 1)
      found_.groups[unnamed->second] = listed_.front();
  }

  ByteReader file_;
  ChakraNodes found_;
  bool has_stream_ = false;
  std::map<std::string, std::uint32_t> groups_;
  std::vector<ProcessGroup> listed_;
};

}  // namespace

ChakraNodes read_chakra_nodes(const std::filesystem::path& path) { return NodeReader(path).read(); }

}  // namespace fabrisim::pytorch
