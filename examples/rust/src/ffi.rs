//! The part of gpukit.h that the crate calls.
use std::os::raw::{c_char, c_int, c_void};

pub const SUCCESS: c_int = 0;
pub const INVALID_ARGUMENT: c_int = 1;
pub const OUT_OF_MEMORY: c_int = 2;

pub const HALF: c_int = 0;
pub const BFLOAT16: c_int = 1;
pub const FLOAT: c_int = 2;
pub const DOUBLE: c_int = 4;
pub const INT8: c_int = 5;
pub const INT32: c_int = 6;

pub const ROW_MAJOR: c_int = 101;
pub const COL_MAJOR: c_int = 102;
pub const NO_TRANSPOSE: c_int = 111;
pub const TRANSPOSE: c_int = 112;

type Stream = *mut c_void;
pub const DEFAULT_STREAM: Stream = std::ptr::null_mut();

extern "C" {
    pub fn gpukit_last_error() -> *const c_char;
    pub fn gpukit_device_count(count: *mut c_int) -> c_int;
    pub fn gpukit_set_device(device: c_int) -> c_int;
    pub fn gpukit_device_name(name: *mut *const c_char) -> c_int;
    pub fn gpukit_stream_synchronize(stream: Stream) -> c_int;

    pub fn gpukit_allocate(bytes: i64, memory: *mut *mut c_void) -> c_int;
    pub fn gpukit_free(memory: *mut c_void) -> c_int;
    pub fn gpukit_upload(from: *const c_void, bytes: i64, to: *mut c_void, stream: Stream) -> c_int;
    pub fn gpukit_download(from: *const c_void, bytes: i64, to: *mut c_void, stream: Stream) -> c_int;

    pub fn gpukit_zero(to: *mut c_void, bytes: i64, stream: Stream) -> c_int;
    pub fn gpukit_copy(
        from_type: c_int,
        from: *const c_void,
        count: i64,
        to_type: c_int,
        to: *mut c_void,
        stream: Stream,
    ) -> c_int;
    pub fn gpukit_sum(r#type: c_int, input: *const c_void, count: i64, out: *mut c_void, stream: Stream) -> c_int;
    pub fn gpukit_gemm(
        r#type: c_int,
        order: c_int,
        transpose_a: c_int,
        transpose_b: c_int,
        m: i64,
        n: i64,
        k: i64,
        alpha: f64,
        a: *const c_void,
        lda: i64,
        b: *const c_void,
        ldb: i64,
        beta: f64,
        c: *mut c_void,
        ldc: i64,
        stream: Stream,
    ) -> c_int;

    pub fn gpukit_timer_create(timer: *mut *mut c_void) -> c_int;
    pub fn gpukit_timer_start(timer: *mut c_void, stream: Stream) -> c_int;
    pub fn gpukit_timer_stop(timer: *mut c_void) -> c_int;
    pub fn gpukit_timer_elapsed(timer: *const c_void, milliseconds: *mut f64) -> c_int;
    pub fn gpukit_timer_destroy(timer: *mut c_void);
}
