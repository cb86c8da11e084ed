-- A template for Iluvatar's cards: xmake config --cuda=$COREX_HOME --chip=ivcore10 && xmake && xmake run example-iluvatar
local corex = os.getenv("COREX_HOME") or "/usr/local/corex"

option("chip", {default = "ivcore11", description = "ivcore10 for the Tiangai 100, else ivcore11"})

-- CoreX's clang++ compiles and links. The nvcc beside it is a stub.
toolchain("corex")
    set_kind("standalone")
    for _, tool in ipairs({"cxx", "cu", "culd", "ld"}) do
        set_toolset(tool, path.join(corex, "bin", "clang++"))
    end
toolchain_end()

target("example-iluvatar")
    set_kind("binary")
    set_toolchains("corex")
    add_includedirs("../../include")
    add_files("../drivers/iluvatar.cu")

    local chip = get_config("chip") or "ivcore11"
    add_cuflags("-x" .. (chip == "ivcore10" and "cuda" or "ivcore"), "--cuda-gpu-arch=" .. chip,
                "--cuda-path=" .. corex, "-D__ILUVATAR__", "-std=c++17", "-O3", {force = true})

    -- CoreX has no relocatable device code, no cudadevrt, and only a shared cudart.
    set_values("cuda.rdc", false)
    set_values("cuda.build.devlink", false)
    on_config(function (target)
        local links = table.wrap(target:get("syslinks"))
        target:set("syslinks", table.remove_if(links, function (_, link) return link == "cudadevrt" end))
    end)
    local libraries = path.join(corex, os.isdir(path.join(corex, "lib64")) and "lib64" or "lib")
    add_linkdirs(libraries)
    add_rpathdirs(libraries)
    add_links("cudart")
