use crate::ffi;

/// The bits of an IEEE 16-bit float. [`Buffer::copy_from`](crate::Buffer::copy_from) converts from and to `f32`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Half(pub u16);

/// The bits of a bfloat16, which converts in the same way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Bfloat16(pub u16);

mod sealed {
    /// Only this crate can say that a type has the size and the bits of a `gpukit_type`.
    pub trait Typed {
        const TYPE: std::os::raw::c_int;
    }
}

/// What a buffer can hold. Any bits are a valid value.
pub trait Element: sealed::Typed + Copy + Default + Send + Sync {
    type Sum: Copy + Default;
}

/// An element of a GEMM's A and B.
pub trait GemmInput: Element {
    /// The element of C.
    type Output: Element;
}

/// What a copy can turn into `To`.
pub trait ConvertsTo<To: Element>: Element {}

macro_rules! element {
    ($element:ty, $code:ident, sum: $sum:ty $(, product: $output:ty)?) => {
        impl sealed::Typed for $element {
            const TYPE: std::os::raw::c_int = ffi::$code;
        }
        impl Element for $element {
            type Sum = $sum;
        }
        $(impl GemmInput for $element {
            type Output = $output;
        })?
    };
}

element!(Half, HALF, sum: f32, product: Half);
element!(Bfloat16, BFLOAT16, sum: f32, product: Bfloat16);
element!(f32, FLOAT, sum: f32, product: f32);
element!(f64, DOUBLE, sum: f64, product: f64);
element!(i8, INT8, sum: i64, product: i32);
element!(i32, INT32, sum: i64);

impl<T: Element> ConvertsTo<T> for T {}
impl ConvertsTo<Half> for f32 {}
impl ConvertsTo<Bfloat16> for f32 {}
impl ConvertsTo<f32> for Half {}
impl ConvertsTo<f32> for Bfloat16 {}
