//! A backend with two operations: the cast from f32 to bf16, and f32 addition.
//!
//!     rustc -O --edition 2021 --crate-type cdylib plugin.rs -o example.so
//!     dtcheck run --backend ./example.so

use std::os::raw::c_char;

// From dtcheck/plugin.h. Ids and layouts never change, and members are only ever appended.
const ABI_VERSION: u32 = 1;
const OK: i32 = 0;
const UNSUPPORTED: i32 = 1;
const BF16: i32 = 13;
const F32: i32 = 14;
const OP_CAST: i32 = 1;
const OP_ADD: i32 = 3;

type Error = [u8; 2048];

#[repr(C)]
struct View {
    data: *mut u8,
    dtype: i32,
    rank: i32,
    flags: u32,
    reserved: u32,
    shape: [i64; 16],
    strides: [i64; 16],
}

#[repr(C)]
struct Call {
    size: u32,
    op: i32,
    dtype: i32,
    axis: i32,
    block_size: i64,
    count: i64,
    symmetric: i32,
    reserved: u32,
    inputs: [View; 4],
    outputs: [View; 2],
}

/// The required members of dt_backend. `size` tells the host that the table ends here.
#[repr(C)]
pub struct Backend {
    size: u32,
    abi_version: u32,
    name: *const c_char,
    version: *const c_char,
    supports: extern "C" fn(&Call, Option<&mut Error>) -> i32,
    run: unsafe extern "C" fn(&Call, Option<&mut Error>) -> i32,
}

impl View {
    fn shape(&self) -> &[i64] {
        &self.shape[..self.rank as usize]
    }

    /// The element that is broadcast to row-major position `index` of `whole`.
    fn at<T>(&self, whole: &View, mut index: i64) -> *mut T {
        let mut offset = 0;
        for (axis, extent) in (0..self.rank as usize).rev().zip(whole.shape().iter().rev()) {
            if self.shape[axis] > 1 {
                offset += index % extent * self.strides[axis];
            }
            index /= extent;
        }
        self.data.cast::<T>().wrapping_offset(offset as isize)
    }

    /// Computes every element before it writes any, since an input may overlap the output.
    unsafe fn fill<T>(&self, element: impl Fn(i64) -> T) {
        let values: Vec<T> = (0..self.shape().iter().product()).map(element).collect();
        for (index, value) in (0..).zip(values) {
            self.at::<T>(self, index).write(value);
        }
    }
}

fn to_bf16(x: f32) -> u16 {
    if x.is_nan() {
        return 0x7fc0; // rounding could carry a NaN's payload away and leave inf
    }
    // Just under half an ulp, plus the last kept bit, carries when nearest-even rounds up.
    let bits = x.to_bits();
    ((bits + 0x7fff + ((bits >> 16) & 1)) >> 16) as u16
}

extern "C" fn supports(call: &Call, error: Option<&mut Error>) -> i32 {
    let [a, b, ..] = &call.inputs;
    match (call.op, a.dtype) {
        (OP_CAST, F32) if call.dtype == BF16 => OK,
        (OP_ADD, F32) if b.dtype == F32 => OK,
        _ => {
            let reason = b"not in the example\0";
            if let Some(message) = error {
                message[..reason.len()].copy_from_slice(reason);
            }
            UNSUPPORTED
        }
    }
}

unsafe extern "C" fn run(call: &Call, _error: Option<&mut Error>) -> i32 {
    let y = &call.outputs[0];
    let read = |input: usize, index| call.inputs[input].at::<f32>(y, index).read();
    match call.op {
        OP_CAST => y.fill(|i| to_bf16(read(0, i))),
        _ => y.fill(|i| read(0, i) + read(1, i)),
    }
    OK
}

const BACKEND: &Backend = &Backend {
    size: std::mem::size_of::<Backend>() as u32,
    abi_version: ABI_VERSION,
    name: b"example\0".as_ptr().cast(),
    version: b"1.0\0".as_ptr().cast(),
    supports,
    run,
};

#[no_mangle]
pub extern "C" fn dt_backend_entry(abi_version: u32) -> Option<&'static Backend> {
    (abi_version == ABI_VERSION).then_some(BACKEND)
}
