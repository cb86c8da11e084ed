use std::marker::PhantomData;
use std::mem::size_of;
use std::os::raw::c_void;
use std::ptr;

use crate::error::{check, invalid, to_size, Result};
use crate::ffi::{self, DEFAULT_STREAM};
use crate::{ConvertsTo, Device, Element};

/// An array in a device's memory.
#[derive(Debug)]
pub struct Buffer<T> {
    pub(crate) memory: *mut c_void,
    len: usize,
    device: Device,
    element: PhantomData<T>,
}

// SAFETY: a buffer owns its memory, only `&mut` writes it, and the library may be called from any thread.
unsafe impl<T: Send> Send for Buffer<T> {}
unsafe impl<T: Sync> Sync for Buffer<T> {}

impl<T> Buffer<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn device(&self) -> Device {
        self.device
    }

    /// It fits, since `unwritten` has checked it.
    fn bytes(&self) -> i64 {
        (self.len * size_of::<T>()) as i64
    }

    /// Leaves `device` current.
    fn unwritten(device: Device, len: usize) -> Result<Self> {
        let bytes = to_size("a buffer's size in bytes", len.saturating_mul(size_of::<T>()))?;
        device.make_current()?;
        let mut memory = ptr::null_mut();
        // SAFETY: the call writes one pointer.
        check(unsafe { ffi::gpukit_allocate(bytes, &mut memory) })?;
        Ok(Self { memory, len, device, element: PhantomData })
    }

    /// # Safety
    /// `to` has room for `len` elements, and any bits are a valid `T`.
    unsafe fn download(&self, to: *mut T) -> Result<()> {
        self.device.make_current()?;
        check(ffi::gpukit_download(self.memory, self.bytes(), to.cast(), DEFAULT_STREAM))
    }
}

impl<T: Element> Buffer<T> {
    pub fn zeros(device: Device, len: usize) -> Result<Self> {
        let buffer = Self::unwritten(device, len)?;
        // SAFETY: these are the buffer's own bytes.
        check(unsafe { ffi::gpukit_zero(buffer.memory, buffer.bytes(), DEFAULT_STREAM) })?;
        Ok(buffer)
    }

    pub fn from_slice(device: Device, values: &[T]) -> Result<Self> {
        let buffer = Self::unwritten(device, values.len())?;
        // SAFETY: both have this many bytes, and the copy has ended on return.
        check(unsafe { ffi::gpukit_upload(values.as_ptr().cast(), buffer.bytes(), buffer.memory, DEFAULT_STREAM) })?;
        Ok(buffer)
    }

    /// Waits for the work that writes the buffer.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut values = vec![T::default(); self.len];
        // SAFETY: the lengths are equal, and `T` is an element.
        unsafe { self.download(values.as_mut_ptr()) }?;
        Ok(values)
    }

    /// Enqueues a copy of a buffer of the same length. `f32` converts to and from the 16-bit floats.
    pub fn copy_from<From: ConvertsTo<T>>(&mut self, from: &Buffer<From>) -> Result<()> {
        if from.len != self.len {
            return Err(invalid(format!("the source has {} elements, but the buffer has {}", from.len, self.len)));
        }
        self.device.shared_with(from.device)?.make_current()?;
        // SAFETY: each has `len` elements of the type that is named.
        check(unsafe {
            ffi::gpukit_copy(From::TYPE, from.memory, self.len as i64, T::TYPE, self.memory, DEFAULT_STREAM)
        })
    }

    /// Sums on the device, and waits for the result.
    pub fn sum(&self) -> Result<T::Sum> {
        let out = Buffer::<T::Sum>::unwritten(self.device, 1)?;
        let mut sum = T::Sum::default();
        // SAFETY: `T::Sum` is the number that the library writes for `T`.
        unsafe {
            check(ffi::gpukit_sum(T::TYPE, self.memory, self.len as i64, out.memory, DEFAULT_STREAM))?;
            out.download(&mut sum)?;
        }
        Ok(sum)
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        // Kernels may still use the memory. If the wait fails, a leak is the safe outcome.
        if self.device.synchronize().is_ok() {
            // SAFETY: nothing uses it any more.
            unsafe { ffi::gpukit_free(self.memory) };
        }
    }
}
