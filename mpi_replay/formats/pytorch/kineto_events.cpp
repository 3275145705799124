#include "mpi_replay/formats/pytorch/kineto_events.hpp"

#include <array>
#include <cmath>

#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim::pytorch {
namespace {

using namespace std::string_view_literals;

/// A sum of three such readings does not wrap.
constexpr std::int64_t clock_limit_ns = 3'000'000'000'000'000'000;

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// From microseconds. A double would round a time since 1970 to a quarter of one, so the parts are read separately.
Clock clock_of(std::string_view text, std::string_view what) {
  const std::size_t point = std::min(text.find('.'), text.size());
  const auto whole = to_integer(text.substr(0, point));
  const std::string_view digits = text.substr(std::min(point + 1, text.size()));
  const bool is_plain = whole && *whole >= 0 && !text.starts_with('-') &&
                        std::ranges::all_of(digits, [](char digit) { return digit >= '0' && digit <= '9'; });
  if (is_plain && *whole <= clock_limit_ns / 1000) {
    std::int64_t count = *whole;
    for (std::size_t i = 0; i < 3; ++i) count = 10 * count + (i < digits.size() ? digits[i] - '0' : 0);
    return Clock(count + (digits.size() > 3 && digits[3] >= '5' ? 1 : 0));
  }
  const auto real = to_real(text);
  if (!real || *real < 0 || *real * 1000 > static_cast<double>(clock_limit_ns))
    throw InputError("an event's `{}` is '{:.30}'; expected microseconds, from 0 to 95 years", what, text);
  return Clock(std::llround(*real * 1000));
}

RuntimeEvent::Role runtime_role(std::string_view name) {
  using enum RuntimeEvent::Role;
  if (contains(name, "StreamWaitEvent")) return stream_wait;
  if (contains(name, "Synchronize"))
    return contains(name, "Stream") ? stream_sync : contains(name, "Event") ? event_sync : device_sync;
  if (contains(name, "Memcpy") && !contains(name, "Async")) return blocking_copy;
  return name.ends_with("Free") || name.ends_with("FreeHost") ? free : other;
}

/// The fields of the event that is being read, which may come in any order.
struct RawEvent {
  std::string phase, category, name, start, duration, thread;
  std::int64_t device = 0;
  std::int64_t stream = unstated;
  std::int64_t correlation = unstated;
  std::int64_t awaited_stream = unstated;
  std::int64_t awaited_record = unstated;
  /// The recorded shape of the first input, as a product; a list of tensors is summed.
  double input_elements = unstated;
  std::string input_type;

  /// Keeps the strings' memory.
  void clear() {
    for (std::string* const text : {&phase, &category, &name, &start, &duration, &thread, &input_type}) text->clear();
    device = 0;
    stream = correlation = awaited_stream = awaited_record = unstated;
    input_elements = unstated;
  }
};

class EventReader final : public JsonVisitor {
 public:
  KinetoEvents take() {
    if (!has_events_) throw InputError("it has no `traceEvents`, so it is no trace of PyTorch's profiler");
    return std::move(events_);
  }

  void open(int depth, std::string_view key) override {
    if (depth == 1) {
      section_ = key == "traceEvents" ? Section::events : key == "distributedInfo" ? Section::job : Section::other;
      has_events_ = has_events_ || section_ == Section::events;
    } else if (section_ == Section::job) {
      if (depth == 2) in_groups_ = key == "pg_config";
      if (in_groups_) groups_.open(depth - 2, key);
    } else if (section_ == Section::events) {
      open_in_event(depth, key);
    }
  }

  void close(int depth) override {
    if (section_ == Section::job && in_groups_ && depth >= 2) groups_.close(depth - 2);
    if (section_ != Section::events) return;
    if (depth == 2) end_event();
    if (list_ == List::shapes && depth >= 5) end_shape(depth);
  }

  void value(int depth, std::string_view key, std::string_view text) override {
    if (depth == 1 && key == "baseTimeNanoseconds") {
      const auto base = to_integer(text);
      if (!base || *base < 0 || *base > clock_limit_ns) throw InputError("`{}` is '{:.30}'", key, text);
      events_.base = Clock(*base);
    }
    if (depth < 2 || section_ == Section::other) return;
    if (section_ == Section::job) {
      job_value(depth, key, text);
    } else if (depth == 3) {
      event_value(key, text);
    } else if (depth == 4 && in_arguments_) {
      argument(key, text);
    } else if (depth > 4 && in_arguments_) {
      list_item(text);
    }
  }

 private:
  enum class Section : std::uint8_t { other, job, events };
  /// The argument that is an array, while its items matter.
  enum class List : std::uint8_t { none, shapes, types, splits, members };

  void job_value(int depth, std::string_view key, std::string_view text) {
    if (depth > 2 && in_groups_) groups_.value(depth - 2, key, text);
    if (depth == 2 && key == "rank") events_.rank = rank_number(text, "`rank`");
    if (depth == 2 && key == "world_size") events_.world_size = rank_number(text, "`world_size`");
  }

  void open_in_event(int depth, std::string_view key) {
    if (depth == 2) {
      event_.clear();
      if (std::exchange(has_call_, false)) call_ = {};
    }
    if (depth == 3) in_arguments_ = key == "args";
    if (depth <= 4) list_ = List::none;
    if (depth == 4 && in_arguments_) {
      if (key == "Input Dims" || key == "Input dims") list_ = List::shapes;
      if (key == "Input type") list_ = List::types;
      if (key == "In split size") list_ = List::splits;
      if (key == "Process Group Ranks") list_ = List::members;
      if (list_ == List::splits) call().splits = "[";
    }
    product_ = 1;
    has_factor_ = false;
  }

  void end_shape(int depth) {
    if (has_factor_ || event_.input_elements < 0)
      event_.input_elements = std::max(event_.input_elements, 0.0) + product_;
    has_factor_ = false;
    if (depth == 5) list_ = List::none;
  }

  void list_item(std::string_view text) {
    if (list_ == List::shapes) {
      product_ *= std::max(to_real(text).value_or(0), 0.0);
      has_factor_ = true;
    } else if (list_ == List::types) {
      event_.input_type = text;
      list_ = List::none;
    } else if (list_ != List::none) {
      std::string& list = list_ == List::splits ? call().splits : call().members;
      if (std::ssize(list) > json_token_limit.count()) throw InputError("a list is past the limit of 16 MiB");
      list.append(text).push_back(',');
    }
  }

  void event_value(std::string_view key, std::string_view text) {
    if (key == "ph"sv) event_.phase = text;
    if (key == "cat"sv) event_.category = text;
    if (key == "name"sv) event_.name = text;
    if (key == "ts"sv) event_.start = text;
    if (key == "dur"sv) event_.duration = text;
    if (key == "tid"sv) event_.thread = text;
  }

  CallArguments& call() {
    has_call_ = true;
    return call_;
  }

  void argument(std::string_view key, std::string_view text) {
    static constexpr auto event_numbers = std::to_array<std::pair<std::string_view, std::int64_t RawEvent::*>>({
        {"correlation", &RawEvent::correlation},
        {"device", &RawEvent::device},
        {"stream", &RawEvent::stream},
        {"wait_on_stream", &RawEvent::awaited_stream},
        {"wait_on_cuda_event_record_corr_id", &RawEvent::awaited_record},
    });
    static constexpr auto call_numbers = std::to_array<std::pair<std::string_view, std::int64_t CallArguments::*>>({
        {"In msg nelems", &CallArguments::elements},
        {"Group size", &CallArguments::group_size},
        {"Global rank start", &CallArguments::first_member},
        {"Global rank stride", &CallArguments::member_stride},
        {"Src Rank", &CallArguments::peer},
        {"Dst Rank", &CallArguments::peer},
        {"Rank", &CallArguments::rank},
    });
    static constexpr auto call_texts = std::to_array<std::pair<std::string_view, std::string CallArguments::*>>({
        {"Collective name", &CallArguments::name},
        {"dtype", &CallArguments::datatype},
        {"In split size", &CallArguments::splits},
        {"Process Group Ranks", &CallArguments::members},
        {"Process Group Name", &CallArguments::group},
        {"Process Group ID", &CallArguments::group},
    });
    for (const auto& [name, field] : event_numbers) {
      if (key == name) event_.*field = to_integer(text).value_or(unstated);
    }
    for (const auto& [name, field] : call_numbers) {
      if (key == name) call().*field = to_integer(text).value_or(unstated);
    }
    for (const auto& [name, field] : call_texts) {
      if (key == name) call().*field = text;
    }
  }

  [[nodiscard]] Interval interval() const {
    const Clock start = clock_of(event_.start, "ts");
    return {start, start + clock_of(event_.duration, "dur")};
  }

  [[nodiscard]] std::int64_t stream_key(std::int64_t stream) const {
    if (stream < 0) return unstated;
    return static_cast<std::int64_t>(
        pack(static_cast<std::uint16_t>(event_.device), static_cast<std::uint32_t>(stream)));
  }

  std::uint32_t keep_arguments() {
    events_.arguments.push_back(std::exchange(call_, {}));
    return static_cast<std::uint32_t>(events_.arguments.size() - 1);
  }

  // Until 2022 the categories had the capitalised names.
  void end_event() {
    if (event_.phase != "X"sv) return;
    const std::string_view category = event_.category;
    if (category == "cpu_op" || category == "user_annotation" || category == "Operator") {
      add_operator(on_host());
    } else if (category == "cuda_runtime" || category == "cuda_driver" || category == "Runtime") {
      events_.runtime.push_back(
          {on_host(), hash_of_text(event_.thread), event_.correlation, runtime_role(event_.name)});
    } else if (category == "kernel" || category == "Kernel") {
      using enum GpuEvent::Role;
      add_gpu(is_nccl_kernel(event_.name) ? nccl : is_foreign_transfer(event_.name) ? foreign : compute);
    } else if (category == "gpu_memcpy" || category == "gpu_memset" || category == "Memcpy" || category == "Memset") {
      add_gpu(contains(event_.name, "Pageable") ? GpuEvent::Role::pageable_copy : GpuEvent::Role::compute);
    } else if (category == "cuda_sync") {
      events_.syncs.push_back(
          {event_.correlation, stream_key(event_.stream), stream_key(event_.awaited_stream), event_.awaited_record});
    }
    if (events_.gpu.size() + events_.runtime.size() + events_.syncs.size() + events_.ranges.size() > event_limit)
      throw InputError("past the limit of {} events of the GPU and its calls; record fewer steps",
                       with_commas(event_limit));
  }

  Interval on_host() {
    const Interval time = interval();
    events_.host_span = {std::min(events_.host_span.start, time.start), std::max(events_.host_span.end, time.end)};
    return time;
  }

  void add_gpu(GpuEvent::Role role) {
    const std::int64_t stream =
        event_.stream >= 0 ? event_.stream : static_cast<std::uint32_t>(hash_of_text(event_.thread));
    GpuEvent event{interval(), stream_key(stream), event_.correlation, role};
    if (role == GpuEvent::Role::nccl) {
      // Failing all else, the kernel's name tells the kind.
      if (call_.name.empty()) call_.name = event_.name.substr(0, event_.name.find('('));
      event.arguments = keep_arguments();
    }
    events_.gpu.push_back(event);
  }

  void add_operator(Interval time) {
    const std::string_view name = event_.name;
    const auto add_range = [&](HostRange::Level level) {
      events_.ranges.push_back({time, hash_of_text(event_.thread), level, keep_arguments()});
    };
    if (name.starts_with("c10d::")) {
      add_range(HostRange::Level::dispatcher);
    } else if (name == "record_param_comms") {
      add_range(HostRange::Level::parameters);
    } else if (name.starts_with("nccl:")) {
      call_.name = name.substr(5);
      call_.datatype = event_.input_type;
      if (event_.input_elements >= 0) call_.elements = std::llround(std::min(1e18, event_.input_elements));
      add_range(HostRange::Level::annotation);
    } else {
      for (const std::string_view back_end :
           {"gloo:", "mpi:", "ucc:", "xccl:", "hccl:", "oneccl_bindings_for_pytorch:"}) {
        if (name.starts_with(back_end)) ++events_.other_calls[printable(std::string(name.substr(0, 60)))];
      }
    }
  }

  KinetoEvents events_;
  GroupListReader groups_{events_.groups};
  Section section_ = Section::other;
  bool has_events_ = false;
  bool in_groups_ = false;
  RawEvent event_;
  CallArguments call_;
  bool has_call_ = false;
  bool in_arguments_ = false;
  List list_ = List::none;
  double product_ = 1;
  bool has_factor_ = false;
};

}  // namespace

KinetoEvents read_kineto_events(const std::filesystem::path& path) {
  ByteReader file(path);
  EventReader reader;
  read_json(file, reader);
  return reader.take();
}

}  // namespace fabrisim::pytorch
