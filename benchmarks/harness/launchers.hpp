// The variables in which mpirun and srun tell a process its place.
#pragma once

#include <array>

namespace bench {

struct launcher_variables {
  const char* rank;
  const char* local_rank;
  const char* ranks;
};

/// Slurm is last, because ranks that mpirun starts inside a Slurm job inherit the variables of that job.
inline constexpr std::array<launcher_variables, 4> launchers{
    {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_SIZE"},
     {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_SIZE"},
     {"PMI_RANK", "MPI_LOCALRANKID", "PMI_SIZE"},
     {"SLURM_PROCID", "SLURM_LOCALID", "SLURM_NTASKS"}}};

}  // namespace bench
