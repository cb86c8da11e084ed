# Plants faults in a copy of the Hopper kernel, and expects gemm/hopper_test.cu to catch each on the simulator. The copy
# is compiled once: the variable GPUKIT_FAULT says which fault is active.
set(overlay ${CMAKE_CURRENT_BINARY_DIR}/planted)
set(planted_files "")

set(sanitizers "")  # the simulator's own checks must be enough
gpukit_add_program(hopper-planted-faults SIMULATOR ../gemm/hopper_test.cu)
target_include_directories(hopper-planted-faults BEFORE PRIVATE ${overlay})
target_compile_options(hopper-planted-faults PRIVATE -w)
target_link_libraries(hopper-planted-faults PRIVATE test_support)
set_target_properties(hopper-planted-faults PROPERTIES GPUKIT_SIMULATE_ARCH 90)

# Replaces `right` in one of the library's headers with `wrong`, in which FAULT stands for "this fault is active".
function(plant name file right wrong)
  set(source ${PROJECT_SOURCE_DIR}/include/gpukit/${file}.hpp)
  if(NOT file IN_LIST planted_files)
    file(READ ${source} text_of_${file})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    set(planted_files ${planted_files} ${file} PARENT_SCOPE)
  endif()
  string(FIND "${text_of_${file}}" "${right}" place)
  if(place EQUAL -1)
    message(WARNING "gpukit: the fault ${name} cannot be planted, so its test will fail: ${file}.hpp has no `${right}`")
  endif()
  string(REPLACE "FAULT" "is_planted(\"${name}\")" wrong "${wrong}")
  string(REPLACE "${right}" "${wrong}" text "${text_of_${file}}")
  set(text_of_${file} "${text}" PARENT_SCOPE)
endfunction()

function(expect name report)
  gpukit_add_run(hopper-catches-${name} SIMULATOR hopper-planted-faults --abort --reporter compact)
  set_tests_properties(hopper-catches-${name} PROPERTIES ENVIRONMENT GPUKIT_FAULT=${name} PASS_REGULAR_EXPRESSION "${report}")
endfunction()

macro(omit name file statement report)
  plant(${name} ${file} "${statement}" "if (!FAULT) ${statement}")
  expect(${name} "${report}")
endmacro()

macro(change name file right wrong report)
  plant(${name} ${file} "${right}" "(FAULT ? ${wrong} : ${right})")
  expect(${name} "${report}")
endmacro()

set(wrong_answer "failed: (wrong == 0|.c.read.. == expected|c.holds_only)")

set(kernel gemm/hopper_kernel)
set(main_loop gemm/mainloop/hopper)
set(box_store gemm/epilogue/box_store)
set(box_finisher gemm/epilogue/box_finisher)
foreach(name box box_reader box_writer cluster_sum product ring roles source)
  set(${name} tile/hopper/${name})
endforeach()

omit(stage-released-early ${main_loop} "tile::wait_for_products<block, stage_steps>()" "released before the wait")
omit(last-stage-never-released ${kernel} "ring.release_latest()" "deadlock")
set(waiting "const auto results = hopper::pair_products<Config>(given, sums.wait());")
plant(last-stage-released-early ${kernel} "${waiting}" "if (FAULT) ring.release_latest(); ${waiting}")
omit(last-stage-released-early ${kernel} "ring.release_latest();\n" "released before the wait")
change(too-many-bytes ${source} "from_.bytes" "from_.bytes + 16" "deadlock")
change(too-few-bytes ${main_loop} "loader_.bytes()" "loader_.bytes() - 16" "surplus bytes")
plant(producer-in-wrong-phase ${ring} "int parity_ = 1" "int parity_ = FAULT ? 0 : 1")
expect(producer-in-wrong-phase "deadlock")
plant(consumer-in-wrong-phase ${ring} "int parity_ = 0" "int parity_ = FAULT ? 1 : 0")
expect(consumer-in-wrong-phase "deadlock")
change(other-blocks-not-counted ${ring} "(cluster.along_m.count + cluster.along_n.count - 1)" "1" "surplus")
change(block-leaves-cluster-early ${main_loop} "ring.finish(loader_.is_multicast())" "ring.finish(false)" "which has exited")
omit(load-before-pdl-wait ${main_loop} "gpukit::pdl_wait<vendor::nvidia>()" "TMA is used before the PDL wait")
omit(no-barrier-init-fence ${ring} "ptx::fence_mbarrier_init()" "no fence after its init")
omit(no-wait-for-barrier-init ${ring} "Roles::synchronize_all()" "is uninitialised")
change(no-wait-for-cluster ${ring} "cluster.size.value() > 1" "false" "is uninitialised")
omit(no-wgmma-fence ${product} "hopper::wgmma_fence()" "no wgmma fence")
omit(no-wgmma-commit ${product} "hopper::wgmma_commit()" "released before the wait")
change(sums-read-before-wait ${kernel} "sums.wait()" "sums.finished()" "released before the wait")
omit(no-proxy-fence ${box_writer} "ptx::fence_proxy_async()" "missing proxy fence")
omit(store-buffer-reused-early ${box_finisher} "writer::release_buffer(given_.memory)" "${wrong_answer}")
omit(exit-during-store ${box_store} "writer::release_buffers()" "TMA store in flight")
omit(c-read-before-it-arrives ${box_reader} "ptx::mbarrier_wait(barrier_, parity_)" "surplus arrival")
omit(subtile-read-before-warp-barrier ${cluster_sum} "ptx::synchronize_warp();\n  }\n\n  /// Subtile p" "${wrong_answer}")
omit(registers-not-given-up ${roles} "ptx::setmaxnreg_dec<producer_registers>()" "setmaxnreg is over the budget")
plant(misaligned-stages ${ring} "* tile_alignment)" "* tile_alignment - (FAULT ? 128 : 0))")
expect(misaligned-stages "tile is misaligned")
change(multicast-to-own-block-only ${source} "from.multicast.ranks_through(ptx::rank_in_cluster())" "1 << ptx::rank_in_cluster()" "deadlock")
change(store-without-swizzle ${box} "row % pieces" "0" "${wrong_answer}")
omit(split-sums-not-awaited ${cluster_sum} "ptx::mbarrier_wait_cluster(" "in flight|has exited")
omit(own-split-sums-not-awaited ${cluster_sum} "Roles::synchronize_consumers()" "${wrong_answer}")
plant(split-sums-overwrite-stages ${ring} "memory_.plan().buffer_reuses_stages" "!FAULT && memory_.plan().buffer_reuses_stages")
change(split-sums-overwrite-stages ${cluster_sum} "memory_.plan().buffer_reuses_stages" "false" "${wrong_answer}")

set(switch [[
#include <cstdlib>
#include <string_view>
inline bool is_planted(std::string_view fault) {
  static const std::string_view active = std::getenv("GPUKIT_FAULT");
  return fault == active;
}
]])
file(CONFIGURE OUTPUT ${overlay}/switch.hpp CONTENT "#pragma once\n${switch}")
foreach(file IN LISTS planted_files)
  file(CONFIGURE OUTPUT ${overlay}/gpukit/${file}.hpp CONTENT "#include <switch.hpp>\n${text_of_${file}}" @ONLY)
endforeach()

# Without this, a copy that was broken in another way would pass for all of the above.
gpukit_add_run(hopper-catches-no-fault-where-none-is SIMULATOR hopper-planted-faults)
set_tests_properties(hopper-catches-no-fault-where-none-is PROPERTIES ENVIRONMENT GPUKIT_FAULT=none)
