//! The most that a descriptor takes, against what llc says of kernels that want too much.

use anyhow::{Context, Result};
use gpuisa::Target;
use gpuisa::amd::kernel::field::*;
use gpuisa::amd::kernel::{Descriptor, Field, Registers};
use gpuisa::amd::op::S_SET_VGPR_MSB;
use gpuisa_probe::tools;
use gpuisa_tests::chips::wave_attribute;

use crate::tally::Tally;

const TOO_MUCH_MEMORY: &str = "
@lds = addrspace(3) global [4000000 x i8] poison
define amdgpu_kernel void @local() {
  store volatile i8 1, ptr addrspace(3) @lds
  ret void
}
define amdgpu_kernel void @scratch() {
  %bytes = alloca [400000000 x i8], addrspace(5)
  store volatile i8 1, ptr addrspace(5) %bytes
  ret void
}";

/// It gets the three IDs of its workgroup, and only the user SGPRs that the chip cannot do without.
const BARE: &str = r#"
define amdgpu_kernel void @bare() #0 { ret void }
attributes #0 = { "amdgpu-no-dispatch-ptr" "amdgpu-no-queue-ptr" "amdgpu-no-dispatch-id"
  "amdgpu-no-implicitarg-ptr" "amdgpu-no-flat-scratch-init" }"#;

pub fn compare(target: Target, tally: &mut Tally) -> Result<()> {
    let mut compare = |what: &str, ours: u32, theirs: u32| {
        tally.compare(format!("{target:?} {what}"), Ok(ours.to_string()), &theirs.to_string());
    };
    let blank = Descriptor::new(target)?;
    let most_of = |field: Field| most(|value| { blank }.set(field, value).is_ok());

    let said = llc(target, TOO_MUCH_MEMORY)?;
    for (field, start) in
        [(GROUP_SEGMENT_FIXED_SIZE, "local memory"), (PRIVATE_SEGMENT_FIXED_SIZE, "stack frame")]
    {
        let line = said.lines().find(|line| line.contains(start)).context("llc has no limit")?;
        compare(start, most_of(field), number_behind(line, "limit (")?);
    }

    let said = llc(target, BARE)?;
    let mut bare = blank;
    bare.set(SYSTEM_SGPR_WORKGROUP_ID_Y, 1)?;
    bare.set(SYSTEM_SGPR_WORKGROUP_ID_Z, 1)?;
    if blank.get(USER_SGPR_PRIVATE_SEGMENT_BUFFER).is_none() {
        let fewest = (0..).find(|&count| { bare }.set(USER_SGPR_COUNT, count).is_ok());
        compare(
            "fewest user SGPRs",
            fewest.unwrap_or(0),
            number_behind(&said, "user_sgpr_count ")?,
        );
    }

    if blank.get(USER_SGPR_KERNARG_PRELOAD_LENGTH).is_some() {
        let arguments = ["i32 inreg"; 40].join(", ");
        let said = llc(target, &BARE.replace("()", &format!("({arguments})")))?;
        let mut like = blank;
        for field in [USER_SGPR_PRIVATE_SEGMENT_BUFFER, USER_SGPR_KERNARG_SEGMENT_PTR] {
            let directive = format!("{} ", field.name().unwrap_or_default());
            number_behind(&said, &directive).map_or(Ok(()), |value| like.set(field, value))?;
        }
        let words = most(|words| { like }.set(USER_SGPR_KERNARG_PRELOAD_LENGTH, words).is_ok());
        compare("preloaded words", words, number_behind(&said, "preload_length ")?);
    }

    let grants = |set: fn(&mut Registers, u16)| {
        most(|count| {
            let mut used = Registers::default();
            set(&mut used, count.try_into().unwrap_or(u16::MAX));
            { blank }.grant(used).is_ok()
        })
    };
    // Inline assembly names only the first of the banks that this instruction picks among.
    let banks = if target.supports(S_SET_VGPR_MSB) { 4 } else { 1 };
    for (file, counted, ours) in [
        ('v', "num_vgpr", grants(|used, count| used.vgprs = count) / banks),
        ('a', "num_agpr", grants(|used, count| used.agprs = count)),
        ('s', "numbered_sgpr", grants(|used, count| used.sgprs = count)),
    ] {
        compare(counted, ours, addressable(target, (file, counted), ours)?);
    }
    Ok(())
}

/// The greatest value that `fits`, if all below it do.
fn most(fits: impl Fn(u32) -> bool) -> u32 {
    (0..u32::BITS)
        .rev()
        .fold(0, |found, bit| if fits(found | 1 << bit) { found | 1 << bit } else { found })
}

/// How many registers of a file llc lets a kernel have, given that it is about `guess`.
fn addressable(target: Target, (file, counted): (char, &str), guess: u32) -> Result<u32> {
    let mut count = guess.saturating_sub(1);
    while count <= guess {
        let kernel = format!(
            r#"define amdgpu_kernel void @uses() #0 {{
              call void asm sideeffect "", "~{{{file}{count}}}"()
              ret void
            }}
            attributes #0 = {{ "amdgpu-flat-work-group-size"="1,32" "amdgpu-no-flat-scratch-init" }}"#
        );
        let said = llc(target, &kernel)?;
        if said.contains("error") || number_behind(&said, &format!("{counted}, "))? != count + 1 {
            break;
        }
        count += 1;
    }
    Ok(count)
}

/// Its assembly text and its complaints.
fn llc(target: Target, source: &str) -> Result<String> {
    let (mut llc, source) = (tools::llvm("llc")?, tools::scratch_file(source)?);
    llc.args(["-mtriple=amdgcn-amd-amdhsa", "-o=-", "-mcpu", target.name()]);
    let output =
        llc.arg(format!("-mattr={}", wave_attribute(target))).arg(source.path()).output()?;
    Ok(String::from_utf8([output.stdout, output.stderr].concat())?)
}

fn number_behind(text: &str, start: &str) -> Result<u32> {
    let (_, rest) = text.split_once(start).with_context(|| format!("no `{start}` in:\n{text}"))?;
    Ok(rest.split(|letter: char| !letter.is_ascii_digit()).next().unwrap_or_default().parse()?)
}
