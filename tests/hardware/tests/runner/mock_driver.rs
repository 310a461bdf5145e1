//! A CUDA driver without a GPU, which the tests compile. A "cubin" is two numbers of 8 bytes. Its kernel adds one to
//! the first byte of each thread's word, and counts the threads at the other, unless that is 0. `MOCK_FAILURE` names a function and the status that it gives.

#![allow(non_snake_case)]

use std::ffi::{CStr, c_char};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static HAS_CONTEXT: AtomicBool = AtomicBool::new(false);

macro_rules! functions {
    ($($name:ident($($argument:ident: $type:ty),*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> i32 {
            let failure = std::env::var("MOCK_FAILURE").unwrap_or_default();
            if let Some(status) = failure.strip_prefix(concat!(stringify!($name), "=")) {
                return status.parse().unwrap();
            }
            #[allow(unused_unsafe)]
            unsafe { $body };
            0
        }
    )*};
}

functions! {
    cuInit(flags: u32) { assert_eq!(flags, 0) }
    cuGetErrorName(_status: i32, name: *mut *const c_char) { *name = c"CUDA_ERROR_MOCK".as_ptr() }
    cuDeviceGet(device: *mut i32, ordinal: i32) { *device = ordinal + 7 }
    cuDeviceGetName(name: *mut u8, _room: i32, _device: i32) { name.copy_from(b"Mock\0".as_ptr(), 5) }
    cuDeviceGetAttribute(value: *mut i32, key: i32, _device: i32) { *value = [12, 1][key as usize - 75] }
    cuDevicePrimaryCtxRetain(context: *mut usize, device: i32) { *context = device as usize }
    cuCtxSetCurrent(context: usize) { HAS_CONTEXT.store(context == 7, Relaxed) }
    cuCtxSynchronize() {}
    cuModuleLoadData(module: *mut usize, image: *const u8) {
        assert!(HAS_CONTEXT.load(Relaxed));
        *module = image as usize
    }
    cuModuleGetFunction(function: *mut usize, module: usize, name: *const c_char) {
        assert_eq!(CStr::from_ptr(name), c"check");
        *function = module
    }
    cuMemAlloc_v2(buffer: *mut u64, size: usize) { *buffer = vec![0u8; size].leak().as_mut_ptr() as u64 }
    cuMemcpyHtoD_v2(to: u64, from: *const u8, size: usize) { from.copy_to(to as *mut u8, size) }
    cuMemcpyDtoH_v2(to: *mut u8, from: u64, size: usize) { to.copy_from(from as *const u8, size) }
    cuLaunchKernel(
        image: *const [u64; 2], x: u32, y: u32, z: u32, threads: u32, rows: u32, layers: u32, shared: u32,
        stream: usize, parameters: *const [*const u64; 2], extra: usize
    ) {
        assert_eq!(([x, y, z, rows, layers], shared, stream, extra), ([1; 5], 0, 0, 0));
        let [input, output] = (*parameters).map(|parameter| *parameter as *mut [u8; 4]);
        let [addend, counter] = image.read_unaligned();
        if counter != 0 {
            *(counter as *mut u32) += threads;
        }
        for thread in 0..threads as usize {
            let [first, b, c, d] = *input.add(thread);
            *output.add(thread) = [first + addend as u8, b, c, d];
        }
    }
}
