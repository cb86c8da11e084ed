use std::ffi::CStr;
use std::ptr;

use crate::error::{check, invalid, Result};
use crate::ffi;

/// A GPU, or one of the simulator's devices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Device(i32);

impl Device {
    /// Fails where there is no driver or no device.
    pub fn count() -> Result<i32> {
        let mut count = 0;
        // SAFETY: the call writes one int.
        check(unsafe { ffi::gpukit_device_count(&mut count) })?;
        Ok(count)
    }

    pub fn open(index: i32) -> Result<Self> {
        Self(index).make_current()?;
        Ok(Self(index))
    }

    pub fn name(self) -> Result<String> {
        self.make_current()?;
        let mut name = ptr::null();
        // SAFETY: the call writes a pointer to a string that is never freed.
        unsafe {
            check(ffi::gpukit_device_name(&mut name))?;
            Ok(CStr::from_ptr(name).to_string_lossy().into_owned())
        }
    }

    /// Waits for the work of all threads on this device.
    pub fn synchronize(self) -> Result<()> {
        self.make_current()?;
        // SAFETY: the default stream always exists.
        check(unsafe { ffi::gpukit_stream_synchronize(ffi::DEFAULT_STREAM) })
    }

    /// The C library works on the thread's current device, so every call starts with this.
    pub(crate) fn make_current(self) -> Result<()> {
        // SAFETY: the call checks the index.
        check(unsafe { ffi::gpukit_set_device(self.0) })
    }

    /// The streams of two devices are not ordered with each other, so one call must keep to one device.
    pub(crate) fn shared_with(self, other: Self) -> Result<Self> {
        if self != other {
            return Err(invalid(format!("one buffer is on device {}, but another is on device {}", self.0, other.0)));
        }
        Ok(self)
    }
}
