use std::fmt::Debug;
use std::thread;

use gpukit::{gemm, Bfloat16, Buffer, ConvertsTo, Device, Element, ErrorKind, GemmInput, Half, Matrix, Result, Timer};

const M: usize = 33;
const N: usize = 24;
const K: usize = 40;

/// From -1 to 1, so that every product here is exact in every type.
fn draw<T: From<i8>>(len: usize, seed: usize) -> Vec<T> {
    (0..len).map(|i| T::from(((i + seed) * (i + 7) % 11 % 3) as i8 - 1)).collect()
}

/// Of the row-major matrices that the seeds 1 and 2 draw.
fn product<T: From<i8>>() -> Vec<T> {
    let (a, b) = (draw::<i8>(M * K, 1), draw::<i8>(K * N, 2));
    (0..M * N).map(|at| T::from((0..K).map(|l| a[at / N * K + l] * b[l * N + at % N]).sum())).collect()
}

fn multiply<T: GemmInput>(a: &Buffer<T>, b: &Buffer<T>) -> Result<Buffer<T::Output>> {
    let mut c = Buffer::zeros(a.device(), M * N)?;
    gemm(1.0, Matrix::row_major(a, M, K), Matrix::row_major(b, K, N), 0.0, Matrix::row_major(&mut c, M, N))?;
    Ok(c)
}

fn operands<T: Element + From<i8>>() -> Result<(Buffer<T>, Buffer<T>)> {
    let device = Device::open(0)?;
    Ok((Buffer::from_slice(device, &draw(M * K, 1))?, Buffer::from_slice(device, &draw(K * N, 2))?))
}

fn converted<To: Element>(from: &Buffer<impl ConvertsTo<To>>) -> Result<Buffer<To>> {
    let mut to = Buffer::zeros(from.device(), from.len())?;
    to.copy_from(from)?;
    Ok(to)
}

fn assert_fails<T: Debug>(result: Result<T>, kind: ErrorKind, message: &str) {
    let error = result.unwrap_err();
    assert!(error.kind == kind && error.to_string().contains(message), "{error:?}");
}

fn assert_refused<T: Debug>(result: Result<T>, message: &str) {
    assert_fails(result, ErrorKind::InvalidArgument, message);
}

#[test]
fn floats_multiply_in_each_width() -> Result<()> {
    let (a, b) = operands::<f32>()?;
    assert_eq!(multiply(&a, &b)?.to_vec()?, product::<f32>());
    let c = multiply::<Half>(&converted(&a)?, &converted(&b)?)?;
    assert_eq!(converted::<f32>(&c)?.to_vec()?, product::<f32>());
    let c = multiply::<Bfloat16>(&converted(&a)?, &converted(&b)?)?;
    assert_eq!(converted::<f32>(&c)?.to_vec()?, product::<f32>());
    Ok(())
}

#[test]
fn doubles_multiply_and_sum() -> Result<()> {
    let (a, b) = operands::<f64>()?;
    let c = multiply(&a, &b)?;
    assert_eq!(c.to_vec()?, product::<f64>());
    assert_eq!(c.sum()?, product::<f64>().iter().sum());
    Ok(())
}

#[test]
fn bytes_multiply_into_words() -> Result<()> {
    let (a, b) = operands::<i8>()?;
    assert_eq!(multiply(&a, &b)?.to_vec()?, product::<i32>());
    Ok(())
}

#[test]
fn layouts_scalars_and_padding_are_kept() -> Result<()> {
    let device = Device::open(0)?;
    let a = Buffer::from_slice(device, &[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
    let (rows, columns) = (Matrix::row_major(&a, 2, 3), Matrix::col_major(&a, 2, 3));
    let mut c = Buffer::from_slice(device, &[1.0f32; 5])?;
    gemm(2.0, rows, columns.transposed(), -1.0, Matrix::row_major(&mut c, 2, 2).leading_dimension(3))?;
    assert_eq!(c.to_vec()?, [43.0, 55.0, 1.0, 97.0, 127.0]);
    gemm(1.0, rows, columns.transposed(), 0.0, Matrix::col_major(&mut c, 2, 2))?;
    assert_eq!(c.to_vec()?, [22.0, 49.0, 28.0, 64.0, 127.0]);
    Ok(())
}

#[test]
fn copies_convert_and_sums_widen() -> Result<()> {
    let device = Device::open(0)?;
    let floats = Buffer::from_slice(device, &[1.0f32, -2.0])?;
    assert_eq!(converted::<Half>(&floats)?.to_vec()?, [Half(0x3c00), Half(0xc000)]);
    assert_eq!(converted::<Bfloat16>(&floats)?.to_vec()?, [Bfloat16(0x3f80), Bfloat16(0xc000)]);
    assert_eq!(Buffer::from_slice(device, &[Half(0x3c00); 5001])?.sum()?, 5001.0);
    assert_eq!(Buffer::from_slice(device, &[i32::MAX; 3])?.sum()?, 3 * i64::from(i32::MAX));
    assert_eq!(Buffer::<f32>::zeros(device, 3)?.to_vec()?, [0.0; 3]);
    assert_eq!(Buffer::<i8>::from_slice(device, &[])?.sum()?, 0);
    Ok(())
}

#[test]
fn a_timer_counts_the_work() -> Result<()> {
    let (a, b) = operands::<f32>()?;
    let timer = Timer::start(a.device())?;
    multiply(&a, &b)?;
    assert!(!timer.stop()?.is_zero());
    assert!(!a.device().name()?.is_empty());
    Ok(())
}

#[test]
fn threads_share_inputs_and_keep_their_own_errors() -> Result<()> {
    let (a, b) = &operands::<f32>()?;
    thread::scope(|scope| {
        for index in 100..108 {
            scope.spawn(move || {
                for _ in 0..4 {
                    assert_refused(Device::open(index), &format!("device is {index},"));
                    assert_eq!(multiply(a, b).and_then(|c| c.to_vec()), Ok(product::<f32>()));
                }
            });
        }
    });
    Ok(())
}

#[test]
fn mistakes_are_errors_that_name_the_cause() -> Result<()> {
    let device = Device::open(0)?;
    let (a, mut c) = (Buffer::<f32>::zeros(device, 6)?, Buffer::<f32>::zeros(device, 4)?);
    let mut times = |a, b| gemm(1.0, a, b, 0.0, Matrix::row_major(&mut c, 2, 2));
    let wide = Matrix::row_major(&a, 2, 3);
    let tall = wide.transposed();
    assert_refused(times(wide, wide), "A is 2x3, B is 2x3 and C is 2x2");
    assert_refused(times(wide.leading_dimension(4), tall), "A is 2x3 and spans 7 elements, but its buffer has 6");
    assert_refused(times(wide, tall.leading_dimension(usize::MAX)), "B is 3x2 and spans");
    assert_refused(times(wide.leading_dimension(2), tall), "leading dimension");
    assert_refused(c.copy_from(&a), "the source has 6 elements, but the buffer has 4");
    assert_refused(Buffer::<f32>::zeros(device, usize::MAX / 2), "over 2^63");
    assert_fails(Buffer::<f32>::zeros(device, 1 << 48), ErrorKind::OutOfMemory, "allocating");
    Ok(())
}

#[test]
#[cfg_attr(feature = "gpu", ignore = "needs two devices")]
fn a_buffer_keeps_to_its_device() -> Result<()> {
    let second = Buffer::from_slice(Device::open(Device::count()? - 1)?, &[1i32, 2])?;
    let mut first = Buffer::from_slice(Device::open(0)?, &[3i32, 4])?;
    assert_eq!((second.sum()?, first.sum()?), (3, 7));
    assert_refused(first.copy_from(&second), "one buffer is on device 0, but another is on device");
    Ok(())
}
