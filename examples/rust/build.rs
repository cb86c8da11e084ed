//! Builds the C library with CMake, and links it.
use std::env;
use std::path::Path;
use std::process::Command;

const GPU: bool = cfg!(feature = "gpu");

fn cmake(arguments: &[&str]) {
    let status = Command::new("cmake").args(arguments).status().expect("gpukit needs cmake on PATH");
    let needs = if GPU { "a GPU toolkit" } else { "Boost.Context (libboost-context-dev)" };
    assert!(
        status.success(),
        "`cmake {}` failed. The library needs a C++17 compiler and {needs}.",
        arguments.join(" ")
    );
}

fn main() {
    let variable = |name| env::var(name).expect("cargo sets this variable");
    let root = variable("CARGO_MANIFEST_DIR") + "/../..";
    let (suffix, platform) = if GPU { ("", "") } else { ("-sim", "none") };

    let folder = env::var("GPUKIT_BUILD_DIR").unwrap_or_else(|_| {
        let folder = variable("OUT_DIR") + "/build";
        cmake(&["-S", &root, "-B", &folder, &format!("-DGPUKIT_PLATFORM={platform}")]);
        folder
    });
    assert!(Path::new(&folder).is_absolute(), "GPUKIT_BUILD_DIR is {folder}, which is no absolute path");
    cmake(&["--build", &folder, "--target", &format!("gpukit-c{suffix}"), "--parallel", &variable("NUM_JOBS")]);

    println!("cargo:rustc-link-search=native={folder}/lib");
    println!("cargo:rustc-link-lib=dylib=gpukit{suffix}");
    println!("cargo:rustc-link-arg=-Wl,-rpath,{folder}/lib");
    println!("cargo:rerun-if-env-changed=GPUKIT_BUILD_DIR");
    for sources in ["c", "cmake", "include"] {
        println!("cargo:rerun-if-changed={root}/{sources}");
    }
}
