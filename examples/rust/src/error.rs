use std::ffi::CStr;
use std::fmt;
use std::os::raw::c_int;

use crate::ffi;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    InvalidArgument,
    OutOfMemory,
    /// Any other failure, such as a missing driver.
    Runtime,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    /// What was being tried, and why it failed.
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

pub(crate) fn invalid(message: String) -> Error {
    Error { kind: ErrorKind::InvalidArgument, message }
}

pub(crate) fn check(status: c_int) -> Result<()> {
    let kind = match status {
        ffi::SUCCESS => return Ok(()),
        ffi::INVALID_ARGUMENT => ErrorKind::InvalidArgument,
        ffi::OUT_OF_MEMORY => ErrorKind::OutOfMemory,
        _ => ErrorKind::Runtime,
    };
    // SAFETY: the message is this thread's own, and is copied before its next call.
    let message = unsafe { CStr::from_ptr(ffi::gpukit_last_error()) }.to_string_lossy().into_owned();
    Err(Error { kind, message })
}

/// A size as C takes it.
pub(crate) fn to_size(name: &str, size: usize) -> Result<i64> {
    i64::try_from(size).map_err(|_| invalid(format!("{name} is {size}, which is over 2^63 - 1")))
}
