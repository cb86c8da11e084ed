use std::os::raw::c_void;
use std::ptr;
use std::time::Duration;

use crate::error::{check, Result};
use crate::{ffi, Device};

/// The device's time between two points. It includes the work that other threads enqueue between them.
#[derive(Debug)]
pub struct Timer {
    handle: *mut c_void,
    device: Device,
}

// SAFETY: a timer is tied to no thread.
unsafe impl Send for Timer {}

impl Timer {
    pub fn start(device: Device) -> Result<Self> {
        device.make_current()?;
        let mut timer = Self { handle: ptr::null_mut(), device };
        // SAFETY: the second call gets the handle that the first has written.
        unsafe {
            check(ffi::gpukit_timer_create(&mut timer.handle))?;
            check(ffi::gpukit_timer_start(timer.handle, ffi::DEFAULT_STREAM))?;
        }
        Ok(timer)
    }

    /// Waits for the timed work to end.
    pub fn stop(self) -> Result<Duration> {
        self.device.make_current()?;
        let mut milliseconds = 0.0;
        // SAFETY: the handle lives as long as `self`.
        unsafe {
            check(ffi::gpukit_timer_stop(self.handle))?;
            check(ffi::gpukit_timer_elapsed(self.handle, &mut milliseconds))?;
        }
        Ok(Duration::from_secs_f64(milliseconds / 1000.0))
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        // SAFETY: the handle is this timer's own, or null.
        unsafe { ffi::gpukit_timer_destroy(self.handle) }
    }
}
