//! What a code object says of how one kernel starts, in whichever of AMD's ways it says it.

use gpuisa::amd::kernel::{Descriptor, field};
use gpuisa::{Target, WaveSize};

use super::metadata::{Metadata, Stated};
use crate::Result;
use crate::error::error;
use crate::model::{Argument, Place};
use crate::object::field::{Field, field};

// In a descriptor:
const RSRC3: Field = field(44, 4);
pub const RSRC1: Field = field(48, 4);
/// The bits of `RSRC1` that count VGPRs and SGPRs, and those of `RSRC3` that say where the AGPRs start.
const REGISTER_BITS: [u64; 2] = [0x3ff, 0x3f];

pub struct Launch {
    /// The index of the kernel's symbol.
    pub symbol: usize,
    pub header_length: u64,
    /// The file's own, or one that says what the file's registers say.
    pub descriptor: Descriptor,
    /// Where that is kept, if it is the file's own.
    pub descriptor_place: Option<Place>,
    /// Without it, the descriptor is for 64 lanes, whose blocks of VGPRs are the smaller.
    pub states_wave_size: bool,
    /// Each copy of the register that has the blocks of VGPRs and SGPRs.
    pub rsrc1: Vec<Number>,
    /// The exact counts, each as often as the file has it. That of VGPRs takes in the AGPRs.
    pub vgprs: Vec<Number>,
    pub agprs: Vec<Number>,
    pub sgprs: Vec<Number>,
    pub shared_memory: u64,
    pub scratch: u64,
    /// Whether a launch adds to those.
    pub has_dynamic_shared_memory: bool,
    pub has_dynamic_stack: bool,
    /// The most threads that a workgroup may have.
    pub workgroup_size: Option<u64>,
    pub arguments_size: u64,
    pub arguments: Vec<Argument>,
}

/// A number, with its place in the file.
#[derive(Clone)]
pub enum Number {
    InSection { value: u64, place: Place, field: Field },
    InMetadata(Stated),
}

impl Launch {
    /// With all that `descriptor` says.
    pub fn new(symbol: usize, descriptor: Descriptor) -> Self {
        let value = |field| descriptor.get(field).unwrap_or(0).into();
        Self {
            symbol,
            header_length: 0,
            descriptor,
            descriptor_place: None,
            states_wave_size: true,
            rsrc1: Vec::new(),
            vgprs: Vec::new(),
            agprs: Vec::new(),
            sgprs: Vec::new(),
            shared_memory: value(field::GROUP_SEGMENT_FIXED_SIZE),
            scratch: value(field::PRIVATE_SEGMENT_FIXED_SIZE),
            has_dynamic_shared_memory: false,
            has_dynamic_stack: value(field::USES_DYNAMIC_STACK) != 0,
            workgroup_size: None,
            arguments_size: value(field::KERNARG_SIZE),
            arguments: Vec::new(),
        }
    }

    /// For a file that has no descriptor, but the register `rsrc1` if any.
    pub fn without_descriptor(
        chip: Target,
        symbol: usize,
        wave_size: Option<WaveSize>,
        rsrc1: Option<Number>,
    ) -> Result<Self> {
        let target = chip.with_wave_size(wave_size.unwrap_or(WaveSize::Wave64)).unwrap_or(chip);
        let unsupported = |why| error!(Unsupported, "{why}");
        let mut bytes = Descriptor::new(target).map_err(unsupported)?.to_bytes();
        RSRC1.put(&mut bytes, rsrc1.as_ref().map_or(0, Number::value) & REGISTER_BITS[0])?;
        let descriptor = Descriptor::from_bytes(chip, &bytes).map_err(unsupported)?;
        let (rsrc1, states_wave_size) = (Vec::from_iter(rsrc1), wave_size.is_some());
        Ok(Self { rsrc1, states_wave_size, ..Self::new(symbol, descriptor) })
    }

    /// The chip in the kernel's wave size, where the file states one.
    pub fn target(&self) -> Option<Target> {
        self.states_wave_size.then(|| self.descriptor.target())
    }

    /// Copies the blocks of registers that `granted` has into the file.
    pub fn set_blocks(&self, granted: &Descriptor, out: &mut Output) -> Result<()> {
        let mut copy = |number: &Number, field: Field, bits: u64| {
            number.set(number.value() & !bits | field.get(&granted.to_bytes())? & bits, out);
            Ok(())
        };
        self.rsrc1.iter().try_for_each(|number| copy(number, RSRC1, REGISTER_BITS[0]))?;
        let Some(place) = self.descriptor_place else { return Ok(()) };
        let value = RSRC3.get(&self.descriptor.to_bytes())?;
        copy(&Number::InSection { value, place, field: RSRC3 }, RSRC3, REGISTER_BITS[1])
    }
}

/// Where changed numbers go.
pub struct Output<'a> {
    pub metadata: Metadata<'a>,
    /// Those of the headers at these places, which may yet move.
    pub fields: Vec<(Place, Field, u64)>,
}

impl Number {
    /// The one in the header at `place`, whose bytes are `header`.
    pub fn at(place: Place, header: &[u8], field: Field) -> Result<Self> {
        Ok(Self::InSection { value: field.get(header)?, place, field })
    }

    pub fn value(&self) -> u64 {
        match self {
            Self::InSection { value, .. } | Self::InMetadata(Stated { value, .. }) => *value,
        }
    }

    pub fn set(&self, value: u64, out: &mut Output) {
        match self {
            _ if value == self.value() => {}
            Self::InMetadata(stated) => out.metadata.set(stated, value),
            Self::InSection { place, field, .. } => out.fields.push((*place, *field, value)),
        }
    }
}

/// The highest of `counts`, unless that is 0, as hand-written files leave it.
pub fn stated_count(counts: &[Number]) -> Option<u32> {
    let highest = counts.iter().map(Number::value).max().filter(|&count| count != 0)?;
    Some(highest.try_into().unwrap_or(u32::MAX))
}
