use std::ops::Deref;

use crate::error::{check, invalid, to_size, Result};
use crate::{ffi, Buffer, GemmInput};

/// A borrowed buffer as a matrix. Making one checks nothing; [`gemm`] does.
#[derive(Clone, Copy, Debug)]
pub struct Matrix<Borrow> {
    buffer: Borrow,
    rows: usize,
    columns: usize,
    leading_dimension: usize,
    is_row_major: bool,
}

pub type MatrixRef<'a, T> = Matrix<&'a Buffer<T>>;
pub type MatrixMut<'a, T> = Matrix<&'a mut Buffer<T>>;

impl<T, Borrow: Deref<Target = Buffer<T>>> Matrix<Borrow> {
    pub fn row_major(buffer: Borrow, rows: usize, columns: usize) -> Self {
        Self { buffer, rows, columns, leading_dimension: columns, is_row_major: true }
    }

    pub fn col_major(buffer: Borrow, rows: usize, columns: usize) -> Self {
        Self { buffer, rows, columns, leading_dimension: rows, is_row_major: false }
    }

    /// Sets the distance between rows, or between the columns of a column-major matrix.
    pub fn leading_dimension(self, leading_dimension: usize) -> Self {
        Self { leading_dimension, ..self }
    }

    /// The same memory with rows and columns exchanged.
    pub fn transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows, is_row_major: !self.is_row_major, ..self }
    }
}

/// Gives the leading dimension of a matrix that lies inside its buffer.
fn checked<T>(name: &str, matrix: &Matrix<impl Deref<Target = Buffer<T>>>) -> Result<i64> {
    let Matrix { rows, columns, leading_dimension, .. } = *matrix;
    let (lines, length) = if matrix.is_row_major { (rows, columns) } else { (columns, rows) };
    let span =
        if lines == 0 || length == 0 { 0 } else { (lines as u128 - 1) * leading_dimension as u128 + length as u128 };
    let len = matrix.buffer.len();
    if span > len as u128 {
        return Err(invalid(format!("{name} is {rows}x{columns} and spans {span} elements, but its buffer has {len}")));
    }
    to_size("a leading dimension", leading_dimension)
}

/// Enqueues C = alpha·A·B + beta·C.
///
/// C is borrowed mutably, so it cannot also be an input:
/// ```compile_fail,E0502
/// # use gpukit::*;
/// # fn square(mut x: Buffer<f32>) -> Result<()> {
/// let a = Matrix::row_major(&x, 2, 2);
/// gemm(1.0, a, a, 0.0, Matrix::row_major(&mut x, 2, 2))
/// # }
/// ```
pub fn gemm<T: GemmInput>(
    alpha: f64,
    a: MatrixRef<T>,
    b: MatrixRef<T>,
    beta: f64,
    c: MatrixMut<T::Output>,
) -> Result<()> {
    if (a.rows, a.columns, b.columns) != (c.rows, b.rows, c.columns) {
        return Err(invalid(format!(
            "the shapes do not match: A is {}x{}, B is {}x{} and C is {}x{}",
            a.rows, a.columns, b.rows, b.columns, c.rows, c.columns
        )));
    }
    let (m, n, k) = (to_size("M", c.rows)?, to_size("N", c.columns)?, to_size("K", a.columns)?);
    let (lda, ldb, ldc) = (checked("A", &a)?, checked("B", &b)?, checked("C", &c)?);
    c.buffer.device().shared_with(a.buffer.device())?.shared_with(b.buffer.device())?.make_current()?;

    let order = if c.is_row_major { ffi::ROW_MAJOR } else { ffi::COL_MAJOR };
    let transpose = |is_row_major| if is_row_major == c.is_row_major { ffi::NO_TRANSPOSE } else { ffi::TRANSPOSE };
    // SAFETY: each matrix lies inside its buffer, and the library checks the leading dimensions.
    check(unsafe {
        ffi::gpukit_gemm(
            T::TYPE,
            order,
            transpose(a.is_row_major),
            transpose(b.is_row_major),
            m,
            n,
            k,
            alpha,
            a.buffer.memory,
            lda,
            b.buffer.memory,
            ldb,
            beta,
            c.buffer.memory,
            ldc,
            ffi::DEFAULT_STREAM,
        )
    })
}
