#include <regex>

#include "cli/commands.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

struct Sample {
  std::string kind;
  std::string file;
  std::string text;
  std::string command;
  /// Whether the format's own tools would take it in other letter case, or pasted from a page or a terminal.
  bool is_lenient = true;
};

std::ostream& operator<<(std::ostream& out, const Sample& sample) { return out << sample.kind; }

class SavedText : public CommandTest, public testing::WithParamInterface<Sample> {
 protected:
  static std::string replaced(const std::string& text, const char* pattern, const char* by) {
    return std::regex_replace(text, std::regex(pattern), by);
  }

  static std::string as_utf16(const std::string& ascii) {
    std::string wide = "\xff\xfe";
    for (const char letter : ascii) wide.append({letter, '\0'});
    return wide;
  }

  /// Names keep their letter case, so the comparison does not.
  std::string result_for(const std::string& text) {
    folder.write(GetParam().file, text);
    return lower(run(GetParam().command + " --json"));
  }
};

TEST_P(SavedText, GivesTheResultOfTheCleanFile) {
  const std::string& text = GetParam().text;
  folder.write("bench.out", "# OSU MPI Latency Test v5.6.3\n# Size Latency (us)\n1 1.50\n");
  folder.write("fabric.txt",
               "CA 1 1 0xa1 4x QDR - SW 8 1 0x10 ( 'a' - 's0' )\nCA 2 1 0xa2 4x QDR - SW 9 1 0x11 ( 'b' - 's1' )\nSW 8 "
               "2 0x10 4x QDR - SW 9 2 0x11 ( 's0' - 's1' )\n");
  const std::string clean = result_for(text);
  std::vector<std::string> forms{replaced(text, "\n", "\r\n"),  replaced(text, "\n", "\r"),
                                 "\xef\xbb\xbf" + text,         as_utf16(replaced(text, "\n", "\r\n")),
                                 replaced(text, "\n", " \n\n"), text.substr(0, text.size() - 1)};
  if (GetParam().is_lenient)
    forms.insert(forms.end(), {upper(text), lower(text), replaced(text, " ", "\t"), replaced(text, " ", "\u00a0"),
                               replaced(text, "(.+)\n", "\x1b[1;32m$1\x1b[0m\n")});
  for (const std::string& form : forms) EXPECT_EQ(result_for(form), clean) << form;
}

std::vector<Sample> samples() {
  const std::string halo = "run halo1d:ranks=4,size=4KiB,iterations=1 --on small.yaml --ppn 2 ";
  return {
      {"machine", "my machine.yaml", "topology: {kind: torus, dims: [2, 2]}\nlinks:\n  bandwidth: 100 Gb/s\n",
       "describe 'my machine.yaml'", false},
      {"manifest", "m.yaml", "measurements:\n  - {file: bench.out, nodes: 2, ppn: 1}\n",
       "validate m.yaml --on small.yaml", false},
      {"job_script", "job.sh", "#!/bin/sh\nexport MV2_IBA_EAGER_THRESHOLD=1024\nsrun ./app\n",
       halo + "--mpi mvapich2 --env-file job.sh", false},
      {"mpich_selection", "s.json",
       "// ours\n{\"collective=allreduce\": {\"algorithm=MPIR_Allreduce_intra_smp\": {}}}\n",
       halo + "--set mpi.tuning.file=s.json", false},
      {"rank_order", "order", "0, 2\n3-3, 1\n", halo + "--placement order"},
      {"map", "map", "0 0 0\n1 1 0\n0 0 1\n1 1 1\n", halo + "--placement map"},
      {"rank_file", "ranks", "rank 0=node3 slot=0\nrank 1=node1 slot=0\nrank 2=node3 slot=1\nrank 3=node1 slot=1\n",
       halo + "--placement ranks"},
      {"ibnetdiscover", "site",
       "vendid=0x2c9\nSwitch 2 \"S-1f\" # \"leaf\" lid 9\n[1] \"H-2\"[1] # \"a mlx5_0\" lid 1 4xEDR\n[2] \"H-3\"[1] # "
       "\"b mlx5_0\" lid 2 4xEDR\nCa 1 \"H-2\" # \"a mlx5_0\"\n[1] \"S-1f\"[1] # lid 1 lmc 0 \"leaf\" lid 9 4xEDR\n",
       "describe site"},
      {"port_list", "site",
       "CA 1 1 0xa1 4x QDR - SW 8 1 0x1f ( 'a' - 's' )\nCA 2 1 0xa2 4x QDR - SW 8 2 0x1f ( 'b' - 's' )\n",
       "describe site"},
      {"iblinkinfo", "site",
       "Switch: 0x1f s:\n 8 1[  ] ==( 4X 5.0 Gbps Active/ LinkUp)==> 1 1[  ] \"a\" ( )\n 8 2[  ] ==( 4X 5.0 Gbps "
       "Active/ LinkUp)==> 2 1[  ] \"b\" ( )\n",
       "describe site"},
      {"platform", "site", "<platform>\n<cluster radical='1-4' speed='1Gf' bw='1GBps' lat='1us'/>\n</platform>\n",
       "bench latency --sizes 8 --on site", false},
      {"ibroute", "routes",
       "Unicast lids of switch Lid 8 guid 0x10 (s0):\n0x0001 001\n0x0002 002\nUnicast lids of switch Lid 9 guid 0x11 "
       "(s1):\n0x0001 002\n0x0002 001\n",
       "bench latency --sizes 8 --on fabric.txt --set topology.forwarding=routes"},
      {"slurm", "site", "SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n[3-4]\nSwitchName=top Switches=a,b\n",
       "run barrier:ranks=2 --on site --ppn 1 --allocation n1,n4"},
      {"host_table", "site", "host switch group\nn1 s0 0\nn2 s1 0\nn3 s0 1\n", "describe site"},
      {"osu", "b.out",
       "# OSU MPI Multiple Bandwidth / Message Rate Test v5.6.3\n# [ pairs: 2 ] [ window size: 8 ]\n# Size MB/s "
       "Messages/s\n8 16.00 2000000.00\n",
       "validate b.out --on small.yaml"},
      {"imb", "b.out",
       "# Benchmarking Allreduce\n# #processes = 4\n#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]\n4 1000 "
       "2.00 6.00 3.00\n8 out-of-mem.\n",
       "validate b.out --on small.yaml"},
      {"mpibench", "b.out",
       "START mpiBench v1.5\n0 : n1\n1 : n2\nBcast Bytes: 8 Iters: 9 Avg: 1.5 Min: 1 Max: 2 Comm: MPI_COMM_WORLD "
       "Ranks: 2\nEND mpiBench\n",
       "validate b.out --on small.yaml"},
      {"goal", "t.goal", "num_ranks 2\nrank 0 {\nl1: send 8b to 1 tag 3\n}\nrank 1 {\nl1: recv 8b from 0 tag 3\n}\n",
       "run t.goal --on small.yaml"},
      {"simgrid", "t.txt", "0 send 1 0 900\n1 recv 0 0 900\n", "run t.txt --on small.yaml"},
  };
}

INSTANTIATE_TEST_SUITE_P(Formats, SavedText, testing::ValuesIn(samples()),
                         [](const auto& test) { return test.param.kind; });

}  // namespace
}  // namespace fabrisim
