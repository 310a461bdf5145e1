//! The little of the CUDA driver API that runs one kernel. The library is opened at run time.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::path::Path;
use std::ptr::{null, null_mut};

use anyhow::{Result, bail};
use gpuisa_hardware::{KERNEL, THREADS};
use libloading::Library;

type Status = c_int;
/// A context, a module, a function or a stream.
type Handle = *mut c_void;
type DevicePointer = u64;

const SUCCESS: Status = 0;
const STUB_LIBRARY: Status = 34;
const NO_DEVICE: Status = 100;
const COMPUTE_CAPABILITY: [c_int; 2] = [75, 76];

/// Gives the status of the driver's function `name`. Each argument has its type in `cuda.h`.
macro_rules! status_of {
    ($library:expr, $name:ident($($argument:expr => $type:ty),*)) => {{
        type Function = unsafe extern "C" fn($($type),*) -> Status;
        // SAFETY: that is the function's type, and each pointer is to a value that outlives its use.
        unsafe { $library.get::<Function>(stringify!($name).as_bytes())?($($argument),*) }
    }};
}

/// Calls it, and returns from the caller if it fails.
macro_rules! call {
    ($library:expr, $name:ident $arguments:tt) => {
        succeed($library, stringify!($name), status_of!($library, $name $arguments))?
    };
}

pub struct Gpu {
    library: Library,
    pub name: String,
    /// Such as `sm_90`.
    pub architecture: String,
}

pub enum Search {
    Found(Gpu),
    /// There is no driver or no device. One that is there and fails is an error.
    Absent(String),
}

impl Gpu {
    /// Makes the first device's context the current one of this thread.
    pub fn first(driver: &Path) -> Result<Search> {
        // SAFETY: the driver may be loaded at any time.
        let library = match unsafe { Library::new(driver) } {
            Ok(library) => library,
            Err(error) => return Ok(Search::Absent(error.to_string())),
        };
        let status = status_of!(library, cuInit(0 => c_uint));
        if matches!(status, STUB_LIBRARY | NO_DEVICE) {
            return Ok(Search::Absent("the driver finds no device".into()));
        }
        succeed(&library, "cuInit", status)?;

        let (mut device, mut context, mut name, mut numbers) = (0, null_mut(), [0u8; 256], [0; 2]);
        call!(&library, cuDeviceGet(&mut device => *mut c_int, 0 => c_int));
        let (text, room) = (name.as_mut_ptr().cast(), name.len() as c_int);
        call!(&library, cuDeviceGetName(text => *mut c_char, room => c_int, device => c_int));
        for (number, key) in numbers.iter_mut().zip(COMPUTE_CAPABILITY) {
            call!(&library, cuDeviceGetAttribute(number => *mut c_int, key => c_int, device => c_int));
        }
        call!(&library, cuDevicePrimaryCtxRetain(&mut context => *mut Handle, device => c_int));
        call!(&library, cuCtxSetCurrent(context => Handle));

        let (name, [major, minor]) =
            (CStr::from_bytes_until_nul(&name)?.to_string_lossy(), numbers);
        Ok(Search::Found(Self {
            library,
            name: name.into(),
            architecture: format!("sm_{major}{minor}"),
        }))
    }

    /// Runs the kernel of `cubin` on two buffers.
    pub fn run(&self, cubin: &[u8], mut buffers: [DevicePointer; 2]) -> Result<()> {
        let (library, mut module, mut kernel) = (&self.library, null_mut(), null_mut());
        call!(library, cuModuleLoadData(&mut module => *mut Handle, cubin.as_ptr() => *const u8));
        call!(library, cuModuleGetFunction(
            &mut kernel => *mut Handle, module => Handle, KERNEL.as_ptr() => *const c_char
        ));

        let mut parameters = buffers.each_mut().map(|buffer| (&raw mut *buffer).cast::<c_void>());
        let (shared_bytes, stream) = (0, null_mut());
        call!(library, cuLaunchKernel(
            kernel => Handle,
            1 => c_uint, 1 => c_uint, 1 => c_uint,
            THREADS => c_uint, 1 => c_uint, 1 => c_uint,
            shared_bytes => c_uint, stream => Handle,
            parameters.as_mut_ptr() => *mut *mut c_void, null_mut() => *mut *mut c_void
        ));
        call!(library, cuCtxSynchronize());
        Ok(())
    }

    pub fn download(&self, buffer: DevicePointer, length: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        call!(&self.library, cuMemcpyDtoH_v2(
            bytes.as_mut_ptr() => *mut u8, buffer => DevicePointer, length => usize
        ));
        Ok(bytes)
    }

    /// The driver frees the buffer when the program ends.
    pub fn upload(&self, bytes: &[u8]) -> Result<DevicePointer> {
        let mut buffer = 0;
        call!(&self.library, cuMemAlloc_v2(&mut buffer => *mut DevicePointer, bytes.len() => usize));
        call!(&self.library, cuMemcpyHtoD_v2(
            buffer => DevicePointer, bytes.as_ptr() => *const u8, bytes.len() => usize
        ));
        Ok(buffer)
    }
}

fn succeed(library: &Library, function: &str, status: Status) -> Result<()> {
    if status == SUCCESS {
        return Ok(());
    }
    let mut name = null();
    if status_of!(library, cuGetErrorName(status => Status, &mut name => *mut *const c_char))
        != SUCCESS
    {
        bail!("{function} gives the status {status}");
    }
    // SAFETY: the driver has given a string of its own.
    bail!("{function} gives {}", unsafe { CStr::from_ptr(name) }.to_string_lossy())
}
