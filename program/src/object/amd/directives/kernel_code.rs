//! The header that an `.amd_kernel_code_t` block asks for.

use gpuisa::amd::kernel::{Descriptor, Field, field};
use gpuisa::{Target, WaveSize};

use super::fault::Fault;
use super::kernel_code_fields::{FIELDS, Row};
use crate::object::amd::kernel_code::LENGTH;
use crate::object::amd::version;

const DEFAULTS: [(&str, i64); 8] = [
    ("amd_code_version_major", 1),
    ("amd_code_version_minor", 2),
    ("amd_machine_kind", 1),
    ("kernel_code_entry_byte_offset", LENGTH as i64),
    ("kernarg_segment_alignment", 4),
    ("group_segment_alignment", 4),
    ("private_segment_alignment", 4),
    ("call_convention", -1),
];
/// Those that start as a descriptor's field does.
const MODES: [(&str, Field); 4] = [
    ("enable_wgp_mode", field::WORKGROUP_PROCESSOR_MODE),
    ("enable_mem_ordered", field::MEMORY_ORDERED),
    ("enable_fwd_progress", field::FORWARD_PROGRESS),
    ("enable_wavefront_size32", field::WAVEFRONT_SIZE32),
];
/// Those that can be on only where a descriptor has this field.
const NEEDS: [(&str, Field); 5] = [
    ("enable_dx10_clamp", field::DX10_CLAMP),
    ("enable_ieee_mode", field::IEEE_MODE),
    ("enable_wgp_mode", field::WAVEFRONT_SIZE32),
    ("enable_mem_ordered", field::MEMORY_ORDERED),
    ("enable_fwd_progress", field::FORWARD_PROGRESS),
];
const RSRC2: std::ops::Range<usize> = 52..56;
/// The generic targets whose version is not what their name says.
const VERSIONS: [(&str, &str); 1] = [("gfx11-generic", "gfx1103")];

/// A later line overrules an earlier one. `target` is in the wave size that the code was read in.
pub fn kernel_code(target: Target, fields: &[(&str, i64)]) -> Result<[u8; LENGTH], Fault> {
    let blank = Descriptor::new(target).map_err(|why| Fault::new(None, why))?;
    let log_of_lanes = if target.wave_size() == WaveSize::Wave32 { 5 } else { 6 };
    let mut header = [0; LENGTH];
    let modes = MODES.map(|(name, field)| (name, blank.get(field).unwrap_or(0).into()));
    let of_chip = version_fields(target).chain([("wavefront_size", log_of_lanes)]);
    for (name, value) in DEFAULTS.into_iter().chain(modes).chain(of_chip) {
        row(name).into_iter().for_each(|row| put(&mut header, row, value));
    }
    // llvm-mc 22 extends the sign of that bit over the next register.
    if blank.get(field::FORWARD_PROGRESS) == Some(1) {
        header[RSRC2].fill(u8::MAX);
    }

    for (at, &(written, value)) in fields.iter().enumerate() {
        let fault = |why: String| Fault::new(at, format!("`{}` {why}", written.escape_debug()));
        let row =
            row(written).ok_or_else(|| fault("is no field of an amd_kernel_code_t".into()))?;
        let &(name, .., width) = row;
        // One of no width is obsolete, and ignored.
        if (1..64).contains(&width) && !(-(1 << (width - 1))..1 << width).contains(&value) {
            return Err(fault(format!("has {width} bits, too few for {value}")));
        }
        if value != 0 && NEEDS.iter().any(|&(it, field)| it == name && blank.get(field).is_none()) {
            return Err(fault(format!("cannot be on for {}", target.name())));
        }
        let disagrees = match name {
            "enable_wavefront_size32" => (value != 0) != (log_of_lanes == 5),
            "wavefront_size" => [5, 6].contains(&value) && value != log_of_lanes,
            _ => false,
        };
        if disagrees {
            let lanes = 1 << log_of_lanes;
            return Err(fault(format!("cannot be {value} in code for waves of {lanes} lanes")));
        }
        put(&mut header, row, value);
    }
    Ok(header)
}

fn row(name: &str) -> Option<&'static Row> {
    FIELDS.iter().find(|row| !name.is_empty() && [row.0, row.1].contains(&name))
}

fn put(header: &mut [u8; LENGTH], &(.., offset, shift, width): &Row, value: i64) {
    let mask = !u64::MAX.unbounded_shl(width) << shift;
    let word = header[offset..].first_chunk_mut().expect("no field is in the last word");
    *word = (u64::from_le_bytes(*word) & !mask | (value as u64) << shift & mask).to_le_bytes();
}

/// A generic target has the stepping 0.
fn version_fields(target: Target) -> impl Iterator<Item = (&'static str, i64)> {
    let name = VERSIONS.iter().find(|it| it.0 == target.name()).map_or(target.name(), |it| it.1);
    let fields = ["machine_version_major", "machine_version_minor", "machine_version_stepping"];
    fields.into_iter().zip(version(name).unwrap_or_default().map(Option::unwrap_or_default))
}
