//! The memory that an instruction reads and writes.

/// What an instruction does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct MemoryAccess {
    /// Which way the data goes.
    pub operation: MemoryOperation,
    /// Where its address points. For a copy between two spaces, it is the one that is not shared.
    pub space: AddressSpace,
    /// For a copy, the space at its other end: a load stores there, and a store loads from there.
    pub other_end: Option<AddressSpace>,
}

impl MemoryAccess {
    /// The space that it reads.
    pub const fn loads_from(self) -> Option<AddressSpace> {
        if matches!(self.operation, MemoryOperation::Store) {
            self.other_end
        } else {
            Some(self.space)
        }
    }

    /// The space that it writes.
    pub const fn stores_to(self) -> Option<AddressSpace> {
        if matches!(self.operation, MemoryOperation::Load) {
            self.other_end
        } else {
            Some(self.space)
        }
    }
}

/// Which way data goes. The numbers never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[repr(u8)]
pub enum MemoryOperation {
    /// From memory.
    Load = 1,
    /// To memory.
    Store = 2,
    /// Both, in one step.
    Atomic = 3,
}

/// A kind of memory, or a way to address it. The numbers never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[repr(u8)]
pub enum AddressSpace {
    /// Global, shared or private, as the address decides: AMD's flat, and NVIDIA's generic.
    Flat = 1,
    /// The device's memory, by address.
    Global = 2,
    /// A workgroup's own: AMD's LDS, and NVIDIA's shared memory.
    Shared = 3,
    /// A lane's own: AMD's scratch, and NVIDIA's local memory.
    Private = 4,
    /// Through AMD's scalar cache, or in one of NVIDIA's constant banks.
    Constant = 5,
    /// Through a buffer descriptor.
    Buffer = 6,
    /// An image, a texture or a surface.
    Image = 7,
    /// AMD's global data share.
    Gds = 8,
    /// NVIDIA's tensor memory.
    Tensor = 9,
}
