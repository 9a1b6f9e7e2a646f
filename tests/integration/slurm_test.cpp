#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/real_packages.hpp"
#include "support/tree.hpp"

#include <fmt/core.h>

using namespace rocm_doctor;

namespace {

// Each node runs the real doctor on a simulated machine, which the file named after the node describes.
Tree cluster_folder()
{
  Tree work;
  for (const std::string script : {"health-check", "prolog"}) {
    work.write(script, read_file(source_file("packaging/slurm/" + script)), 0755);
  }
  work.write("settings",
             fmt::format("export SLURM_CONF={0}/slurm.conf\nROCM_DOCTOR={0}/doctor\n", work.top()));
  work.write(
      "doctor",
      fmt::format(
          "#!/bin/sh\ncd {}\nASAN_OPTIONS=verify_asan_link_order=0 {} $(cat $SLURMD_NODENAME) -- {} \"$@\"\n"
          "status=$?\necho $status >> $SLURMD_NODENAME.statuses\nexit $status\n",
          work.top(), built_file("rocm-sim"), built_file("rocm-doctor")),
      0755);
  work.write("n1", "gfx1030");
  work.write("n2", "gfx1030 flipped-bit");
  work.write("n3", "gfx1030x2 busy");
  work.write("n4", "no-such-gpu"); // the doctor does not even start
  return work;
}

// slurmd runs the health check when it starts. Then n1 breaks while a job runs on it.
constexpr const char* scenario = R"script(
nodes() { sinfo --noheader --Node --format='%N %t %E'; }
settled() { [[ $(nodes) == *"n1 idle "*"n2 drain "*"n3 idle "*"n4 idle "* ]]; }
for node in n1 n2 n3 n4; do until_true test -s $node.statuses; done
until_true settled
nodes >at-start

mkdir reports
# These nodes share a host name, which is what %N gives.
srun --nodelist=n1,n3 --ntasks-per-node=1 --output=reports/%N-%n.json ./doctor --json --level quick

scontrol update NodeName=n2 Reason="ticket 42"
SLURMD_NODENAME=n2 ./health-check || true

running=$(sbatch --parsable --nodelist=n1 --wrap 'touch started; until [ -e go ]; do sleep 0.2; done; touch finished')
until_true test -e started
echo gfx1030 vm-fault >n1
refused=$(sbatch --parsable --nodelist=n1 --wrap 'touch ran-on-broken-node')
requeued() { [[ $(scontrol show job "$refused") == *JobState=PENDING*Restarts=1* ]]; }
until_true requeued
nodes >at-end
squeue --noheader --jobs "$running" --format=%T >running-job
touch go
until_true test -e finished
)script";

} // namespace

TEST_CASE("on real Slurm a broken node drains, and a healthy or a fully busy one does not")
{
  if (run_command({"unshare", "--mount", "--net", "--pid", "--fork", "true"}).status != 0) {
    return skip("Slurm's daemons need root and namespaces");
  }
  const std::optional<std::string> packages = debian_root("bookworm", "slurm-wlm");
  if (!packages) {
    return;
  }
  const Tree work = cluster_folder();
  output_of({source_file("tests/integration/data/with-slurm"), *packages, work.top(), scenario});

  CHECK_THAT(work.read("at-start"),
             Catch::StartsWith("n1 idle none\nn2 drain rocm-doctor: (simulated) gemm.wrong-result") &&
                 Catch::EndsWith("n3 idle none\nn4 idle none\n"));
  CHECK_THAT(work.read("n3.statuses"), Catch::StartsWith("0\n"));
  CHECK_THAT(work.read("at-end"), Catch::StartsWith("n1 drng rocm-doctor: (simulated) gemm.memory-fault") &&
                                      Catch::Contains("n2 drain ticket 42\n"));
  CHECK(work.read("running-job") == "RUNNING\n");
  CHECK_THROWS(work.read("ran-on-broken-node"));
  const CommandResult compared = run_doctor({"compare", work.outside("reports")});
  CHECK_THAT(compared.out + compared.err, Catch::Contains("GPUs gfx1030"));
}
