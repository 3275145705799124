#include <gtest/gtest.h>

#include "sim/text.hpp"
#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

/// In these scripts `V` stands for PAMID_EAGER, whose default is 2,048.
class JobScriptForm : public testing::Test {
 protected:
  static constexpr std::int64_t unset = 2048;

  System load(std::string_view script) {
    std::string text = "#!/bin/bash\n";
    for (const char letter : script)
      text += letter == 'V' && !text.ends_with("EN") ? "PAMID_EAGER" : std::string(1, letter);
    return load_system({"example-torus", {}, "pami", {}, {}, folder.write("job.sh", text + "\n")});
  }
  std::int64_t value(std::string_view script) { return load(script).library.remote.limits.eager.count() + 1; }
  std::string warnings(std::string_view script) { return join(load(script).settings.warnings()); }

  Folder folder;
};

TEST_F(JobScriptForm, TheseGiveTheLaunchItsValueWithoutAWord) {
  for (const char* script : {
           "#PBS -N bob's\n#PBS -v A=1,V=9\nmpiexec a",
           "#PBS -v \"UCX=a:1,b:2,V='9'\"\nmpiexec a",
           "#SBATCH --export=ALL,V=9\nsrun a",
           "#SBATCH --export V=9 # why\nsrun a",
           "#SBATCH --export=NONE\nunset SLURM_EXPORT_ENV\nexport V=9\nsrun a",
           "#SBATCH --export=NONE\nexport V=9\nsrun --export=ALL a",
           "#SBATCH --export=NONE\nexport V=9\nmpirun a",
           "#BSUB -env \"all, V=9\"\njsrun a",
           "#PJM -x V=9\nmpiexec a",
           "#$ -v V=9\nmpirun a",
           "#PBS -v V=1\nexport V=9\nmpiexec a",
           "export V=9\nsrun --export=V a",
           "export V=1\n/usr/bin/env -i V=9 srun a",
           "srun env V=9 a",
           "V=9 torchrun --nproc-per-node 4 a.py",
           "export V=1 APPTAINERENV_V=9\nsrun apptainer exec a.sif a",
           "export V=9\nenv -u OTHER srun a",
           "mpiexec -genv V=9 -genvnone a",
           "aprun -e V=9 a",
           "runjob --envs=V=9 : a",
           "RUN='srun -n 4'\nV=9 $RUN a",
           "RUN=\"mpirun -x V=9\"\n${RUN} a",
           "RUN=(srun\n  --export=ALL,V=9)\n\"${RUN[@]}\" a",
           "V=9 ${LAUNCHER:-srun} a",
           "V=9 $MPIEXEC a",
           "#PBS -vV=9\nmpiexec a",
           "RUN=$(which mpirun)\nV=9 $RUN a",
           "SIZE=9\nexport V=\"$SIZE\"\nsrun a",
           "eval \"export V=9\"\nsrun a",
           "go() {\n  srun \"$@\"\n}\nexport V=9\ngo a",
           "function prepare { export V=$1; }\nprepare 9\nsrun a",
           "never() { export V=1; }\nexport V=9\nsrun a",
           "sbatch <<EOF\n#!/bin/sh\n#SBATCH --export=ALL,V=9\nsrun a\nEOF",
           "cat > in <<-'END'\n\tsrun isn't here\n\tEND\ngrep x <<< text\nexport V=9\nsrun a",
           "monitor > log 2>&1 &\n(( n = 1 << 3 ))\nexport V=9\nsrun a",
           "mpirun --version\nset -ea\nV=9\necho \"V=$V\"\nmpirun a",
       }) {
    EXPECT_EQ(value(script), 9) << script;
    EXPECT_EQ(warnings(script), "") << script;
  }
}

TEST_F(JobScriptForm, ALineThatKeepsAVariableFromTheLaunchIsNamed) {
  for (const char* launch :
       {"env -u V srun a", "env -uV srun a", "env --unset=V srun a", "env -i srun a", "$SRUN --export=NONE a",
        "alias r='srun --export=NONE'; r a", "srun env -u V a", "srun --export=NONE a", "srun --export PATH a",
        "mpiexec -genvnone a", "mpiexec -genvlist A,B a", "R='env -u V srun'; $R a"}) {
    const std::string script = std::string("export V=9\n") + launch;
    EXPECT_EQ(value(script), unset) << launch;
    EXPECT_EQ(lacks(warnings(script), {"job.sh:3: PAMID_EAGER"}), "") << launch;
  }
  EXPECT_EQ(value("#SBATCH --export=NONE\nexport V=9\nsrun a"), unset);
  EXPECT_EQ(value("export V=9\nunset -v V\nsrun a"), unset);
}

TEST_F(JobScriptForm, ALineThatIsNotUnderstoodIsNamed) {
  for (const char* script : {"cat > wrap <<EOF\nexport V=9\nEOF\nsrun wrap", "date\n#PBS -v V=9\nmpiexec a",
                             "export V=1\nsrun bash -c 'V=9 a'", "export V=1\nsrun bash -c 'unset V; a'",
                             "date\nsrun a V=9", "export V=1\n$UNKNOWN a\nexport V=9", "export V=1\nV=9 $UNKNOWN a"}) {
    EXPECT_EQ(lacks(warnings(script), {"job.sh:3: PAMID_EAGER"}), "") << script;
  }
  EXPECT_EQ(lacks(warnings("env -i $UNKNOWN a"), {"job.sh:2", "env -i"}), "");
  EXPECT_EQ(lacks(warnings("export $(cat settings)\nsrun a"), {"job.sh:2", "--env"}), "");
  for (const char* script : {"#PBS -v V\nmpiexec a", ": ${V:=9}\nexport V\nsrun a", "export V=9\nenv -iu A srun a",
                             "N=1\nread N\nexport V=$N\nsrun a", "N=1\n((N++))\nexport V=$N\nsrun a",
                             "#SBATCH --export=ALL,V=1\nexport V=9\nsrun a"}) {
    EXPECT_EQ(lacks(error_of([&] { load(script); }), {"job.sh:", "PAMID_EAGER", "--env"}), "") << script;
  }
}

TEST_F(JobScriptForm, NothingGrowsWithoutBound) {
  std::string doubling = "A=x\n";
  for (int i = 0; i < 40; ++i) doubling += "A=$A$A\n";
  EXPECT_EQ(lacks(error_of([&] { load(doubling); }), {"limit of 1 MiB"}), "");
  EXPECT_EQ(lacks(error_of([&] { load("f() { f; }\nf"); }), {"limit of 32"}), "");
}

}  // namespace
}  // namespace fabrisim
