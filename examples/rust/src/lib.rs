//! A safe interface to gpukit's GEMM, sum, copy and timer, on a GPU or on the simulator.
//!
//! All work goes into its device's default stream, so it runs in the order of the calls, from whichever thread. That
//! is why a borrow may end before the kernel does.

mod buffer;
mod device;
mod element;
mod error;
mod ffi;
mod gemm;
mod timer;

pub use buffer::Buffer;
pub use device::Device;
pub use element::{Bfloat16, ConvertsTo, Element, GemmInput, Half};
pub use error::{Error, ErrorKind, Result};
pub use gemm::{gemm, Matrix, MatrixMut, MatrixRef};
pub use timer::Timer;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/c.md")]
struct Manual;
