#include "mpi_replay/formats/recording/journal_reader.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>

#include "mpi_replay/formats/recording/finish.hpp"

namespace fabrisim::recorder {

void read_journal(const std::filesystem::path& journals, std::uint32_t rank,
                  const std::function<void(const Entry&, std::string_view)>& visit) {
  const std::filesystem::path path = journals / std::to_string(rank);
  std::error_code missing;
  std::uintmax_t left = file_size(path, missing);
  std::ifstream file(path, std::ios::binary);
  std::string data;
  std::optional<Kind> last;
  for (Entry entry; file.read(reinterpret_cast<char*>(&entry), sizeof entry); last = entry.kind) {
    const std::uint64_t length = entry.kind < Kind::end ? entry.bytes : 0;
    if (length > left || sizeof entry + length > left) throw CutShort(rank);
    if (entry.kind > Kind::demand || (entry.kind == Kind::start) == last.has_value() ||
        (entry.kind == Kind::start && entry.subject > journal_format))
      throw InputError("the journal of rank {} is damaged, or from a later release's recorder", rank);
    left -= sizeof entry + length;
    data.resize(length);
    file.read(data.data(), std::ssize(data));
    visit(entry, data);
  }
  if (last != Kind::end || left != 0) throw CutShort(rank);
}

const RankIds::Definition& RankIds::find(const Table& table, std::uint32_t own) {
  const auto found = table.find(own);
  if (found == table.end()) throw InputError("a journal is damaged: it uses {}, which it does not define", own);
  return found->second;
}

std::pair<std::uint32_t, const RankIds::Members*> RankIds::group_of(std::string_view data) {
  std::vector<std::int32_t> ranks(data.size() / 4);
  if (!ranks.empty()) std::memcpy(ranks.data(), data.data(), 4 * ranks.size());
  if (std::any_of(ranks.begin(), ranks.end(), [](std::int32_t rank) { return rank < 0; }))
    throw InputError("the program talks to processes outside its MPI_COMM_WORLD");
  const Members members(ranks.begin(), ranks.end());
  const std::uint32_t id = shared_.groups(members);
  return {id, &shared_.groups.ids.find(members)->first};
}

void RankIds::define_communicator(const Entry& entry, std::string_view data) {
  const std::size_t split = std::size_t{4} * entry.peer;
  const auto [first, first_members] = group_of(data.substr(0, split));
  const bool has_two = split < data.size();
  const auto [second, second_members] = has_two ? group_of(data.substr(split)) : std::pair(nobody, first_members);
  SharedDefinitions::Origin origin{first, second, entry.tag == 0 ? nobody : at(entry.tag - 1), entry.request, 0};
  const std::uint32_t earlier = communicators_made_[origin]++;
  std::get<4>(origin) = earlier;
  const std::uint32_t id = shared_.communicators(origin);
  definitions_[entry.subject] = {id, data.size() / 4 == ranks_ ? id : nobody, origin, {first_members, second_members}};
}

void RankIds::define(const Entry& entry, std::string_view data) {
  switch (entry.kind) {
    case Kind::start: ranks_ = entry.tag; break;
    case Kind::function: regions_[entry.subject] = {shared_.regions(std::string(data))}; break;
    case Kind::remark: shared_.regions(std::string(data)); break;
    case Kind::group: definitions_[entry.subject] = {1 + group_of(data).first}; break;
    case Kind::communicator: define_communicator(entry, data); break;
    case Kind::window: {
      const std::uint32_t communicator = at(entry.peer);
      definitions_[entry.subject] = {shared_.windows({communicator, windows_made_[communicator]++}),
                                     spanning_world(entry.peer)};
      break;
    }
    default: break;
  }
}

std::uint32_t RankIds::spanning_world(std::uint32_t own) const { return find(definitions_, own).spanning_world; }

std::uint32_t RankIds::world_rank(std::uint32_t own, std::uint32_t peer, std::uint32_t rank) const {
  const auto [first, second] = find(definitions_, own).members;
  const Members* const peers = first == second || std::count(first->begin(), first->end(), rank) > 0 ? second : first;
  if (peers == nullptr || peer >= peers->size()) throw InputError("a journal is damaged: there is no rank {}", peer);
  return static_cast<std::uint32_t>((*peers)[peer]);
}

std::uint32_t RankIds::private_copy_of(std::uint32_t own) {
  Definition copy = find(definitions_, own);
  copy.origin = {std::get<0>(copy.origin), std::get<1>(copy.origin), copy.id, 0, nobody};
  copy.id = shared_.communicators(copy.origin);
  // The recorder counts its ids up from 0.
  const std::uint32_t id = nobody - 1 - own;
  definitions_[id] = copy;
  return id;
}

}  // namespace fabrisim::recorder
