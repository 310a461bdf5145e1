//! AMD's directives against llvm-mc: each text gives the same bytes, or both refuse it.

use std::fmt::{self, Display};

use anyhow::Result;
use fastrand::Rng;
use gpuisa::amd::kernel::Descriptor;
use gpuisa::{Target, WaveSize};
use gpuisa_probe::tools;
use gpuisa_program::source::{Output, Setting, assemble};
use gpuisa_tests::chips;
use object::{Object, ObjectSection};
use rayon::prelude::*;

use crate::Options;
use crate::tally::{Class, Comparison, Tally};

const COUNTS: [(&str, i64); 7] = [
    ("next_free_vgpr", 300),
    ("next_free_sgpr", 110),
    ("accum_offset", 70),
    ("reserve_vcc", 1),
    ("reserve_flat_scratch", 1),
    ("reserve_xnack_mask", 1),
    ("user_sgpr_count", 34),
];
const HEADER_FIELDS: [(&str, i64); 12] = [
    ("amd_machine_kind", 9),
    ("kernel_code_entry_byte_offset", 1 << 40),
    ("compute_pgm_rsrc1_vgprs", 63),
    ("enable_dx10_clamp", 1),
    ("enable_ieee_mode", 1),
    ("enable_wgp_mode", 1),
    ("enable_fwd_progress", 1),
    ("user_sgpr_count", 31),
    ("enable_wavefront_size32", 1),
    ("wavefront_size", 7),
    ("max_scratch_backing_memory_byte_size", 9),
    ("call_convention", 9),
];
const KERNEL: &str = ".name: k, .symbol: k.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8, \
    .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 8, \
    .vgpr_count: 4, .max_flat_workgroup_size: 64";
/// Each stands as the value of a key that has no rule, of one that takes a string, and so on.
const VALUES: &str = "5|'5'|-5|-0|+5|0x1F|017|08|0b11|0o17|1_0|18446744073709551615|18446744073709551616|\
    -9223372036854775808|1.5|1e300|.5|inf|nan|0.0|true|'true'|y|Off|oN|null|~|''||text|\"a\\tb\"|\
    'it''s'|!str 5|!str n|!!str 5|!!int 5|!int 5|!int x|!bool on|!float 2|!nil x|!other 5|[]|{}|[1, 2]|\
    [1, x]|{b: 1, a: 2, 10: 3, 9: 4, -1: 5, -2: 6, true: 7, 1.5: 8}|{a: 1, a: 2}|True|&a 5|*a|HIP";
const KEYS: [&str; 6] = [
    ".other",
    ".vec_type_hint",
    ".sgpr_spill_count",
    ".uses_dynamic_stack",
    ".language",
    ".language_version",
];
const PAL: [&str; 5] = [
    ".amdgpu_pal_metadata\namdpal.version: [2, 6]\n.end_amdgpu_pal_metadata",
    ".amdgpu_pal_metadata\namdpal.pipelines:\n- .registers:\n    '0x2e13 (COMPUTE_PGM_RSRC2)': 1\n    \
     0x2e12 (COMPUTE_PGM_RSRC1): 0x2f\n    7: 8\n  .api: Vulkan\n- .a: 1\n.end_amdgpu_pal_metadata",
    ".amdgpu_pal_metadata\namdpal.pipelines: [{.registers: {name: 1}}]\n.end_amdgpu_pal_metadata",
    ".amd_amdgpu_pal_metadata 0x2e13, 1, 0x2e12, 2, 0x2e13, 4, 0x10000027, 5",
    ".amd_amdgpu_isa \"amdgcn-amd-amdpal--gfx900\"",
];

struct Case {
    target: Target,
    system: &'static str,
    text: String,
}

struct Difference {
    case: Case,
    answers: Comparison,
}

impl Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.answers.fmt(f)
    }
}

const CLASSES: &[Class<Difference>] = &[Class {
    name: "stated wave size",
    reason: "an amd_kernel_code_t overrules our flag, and llvm-mc must be given the size that it states",
    rewrite: |Difference { case, answers }| {
        let (size, line) = match case.target.wave_size() {
            WaveSize::Wave32 => (WaveSize::Wave64, "\nwavefront_size = 6\n"),
            _ => (WaveSize::Wave32, "\nwavefront_size = 5\n"),
        };
        let target = case.target.with_wave_size(size).ok().filter(|_| case.text.contains(line))?;
        let again = theirs(&Case { target, system: case.system, text: case.text.clone() }).ok()?;
        Some([answers.ours.clone(), again])
    },
}];

pub fn compare(options: &Options) -> Result<Tally> {
    let (mut random, mut cases) = (Rng::with_seed(options.seed), Vec::new());
    let chips = chips::all().filter(|chip| !options.quick || chips::FAMILIES.contains(chip));
    for chip in chips.filter(|&chip| options.wants(chip)) {
        for size in [WaveSize::Wave32, WaveSize::Wave64] {
            let Ok(target) = chip.with_wave_size(size) else { continue };
            let mut add = |system, text| cases.push(Case { target, system, text });
            for _ in 0..if options.quick { 2 } else { 16 } {
                add("amdhsa", descriptor(target, &mut random)?);
            }
            (0..if options.quick { 1 } else { 4 }).for_each(|_| add("mesa3d", header(&mut random)));
            add("amdhsa", functions(&mut random));
        }
    }
    let mut add = |system, text| cases.push(Case { target: Target::GFX900, system, text });
    metadata().step_by(if options.quick { 13 } else { 1 }).for_each(|text| add("amdhsa", text));
    PAL.iter().for_each(|text| add("amdpal", format!("{text}\n")));

    let mut tally = Tally::new("amd-kernel: directives");
    let answers: Vec<_> = cases.par_iter().map(theirs).collect::<Result<_>>()?;
    for (case, theirs) in cases.into_iter().zip(answers) {
        let input = format!("{:?} {}", case.target, case.text.replace('\n', " | "));
        match ours(&case).unwrap_or("error".into()) {
            ours if ours == theirs => tally.agree(),
            ours => tally
                .differ(&Difference { case, answers: Comparison { input, ours, theirs } }, CLASSES),
        }
    }
    Ok(tally)
}

/// Mostly of fields that the chip has, and of values that fit.
fn descriptor(target: Target, random: &mut Rng) -> Result<String> {
    let has = |name: &str| {
        name != "accum_offset"
            || Descriptor::new(target)
                .is_ok_and(|it| it.get(gpuisa::amd::kernel::field::ACCUM_OFFSET_BLOCKS).is_some())
    };
    let mut lines = Vec::new();
    for (index, (name, most)) in COUNTS.into_iter().enumerate() {
        let odds = if index < 3 && has(name) {
            0.98
        } else if has(name) {
            0.2
        } else {
            0.02
        };
        let scale = if name == "accum_offset" && random.f32() < 0.95 { 4 } else { 1 };
        if random.f32() < odds {
            lines.push((name, random.i64(0..=most) * scale));
        }
    }
    let like =
        if random.f32() < 0.9 { target } else { random.choice(chips::FAMILIES).unwrap_or(target) };
    for (field, _) in Descriptor::new(like)?.fields() {
        let name = field.name().unwrap_or_default();
        let is_wide = ["size", "preload", "vgpr_count"].iter().any(|it| name.contains(it));
        let most = if is_wide && random.bool() {
            20
        } else if random.f32() < 0.02 {
            4
        } else {
            1
        };
        if random.f32() < if name.ends_with("_blocks") { 0.01 } else { 0.15 } {
            lines.push((name, random.i64(0..=most)));
        }
    }
    // llvm-mc takes this even for a chip that has no such waves.
    lines.retain(|&it| {
        it != ("wavefront_size32", 0) || target.with_wave_size(WaveSize::Wave64).is_ok()
    });
    random.shuffle(&mut lines);
    let lines = String::from_iter(lines.iter().map(|(name, it)| format!(".amdhsa_{name} {it}\n")));
    Ok(format!("k:\n.rodata\n.amdhsa_kernel k\n{lines}.end_amdhsa_kernel\n"))
}

fn header(random: &mut Rng) -> String {
    let fields = random.choose_multiple(HEADER_FIELDS, 3).into_iter();
    let lines = fields.map(|(name, most)| format!("{name} = {}\n", random.i64(0..=most)));
    format!(".amd_kernel_code_t\n{}.end_amd_kernel_code_t\n", String::from_iter(lines))
}

fn functions(random: &mut Rng) -> String {
    let lines = (0..64).map(|bits| {
        let [vcc, flat_scratch, xnack] = [0, 1, 2].map(|bit| bits >> bit & 1);
        let [sgprs, vgprs, agprs] = [110, 260, 260].map(|most| random.u32(..most) * random.u32(..8).min(1));
        let (most, block, generation) = (random.u32(8..=20), 4 << random.u32(..3), random.u32(5..=11));
        format!(
            ".long extrasgprs({vcc}, {flat_scratch}, {xnack})\n.long totalnumvgprs({agprs}, {vgprs})\n\
             .long occupancy({most}, {block}, 512, {generation}, {}, {sgprs}, {vgprs})\n",
            random.u32(8..=20)
        )
    });
    let steps = (40..110).flat_map(|sgprs| [6, 7, 9].map(|generation| (generation, sgprs)));
    let steps = steps.map(|(generation, sgprs)| {
        format!(".long occupancy(10, 4, 256, {generation}, 10, {sgprs}, 0)\n")
    });
    lines.chain(steps).collect()
}

fn metadata() -> impl Iterator<Item = String> {
    let pairs = KEYS.into_iter().flat_map(|key| VALUES.split('|').map(move |it| (key, it)));
    let added = pairs.map(|(key, value)| format!("{KERNEL}, {key}: {value} "));
    let lacking = KERNEL.split(", ").map(|pair| KERNEL.replace(pair, ".other: 1"));
    let arguments =
        ["", ", .value_kind: by_value", ", .value_kind: x", ", .value_kind: image, .access: x"];
    let arguments = arguments.map(|it| format!("{KERNEL}, .args: [{{.size: 4, .offset: 0{it}}}]"));
    added.chain(lacking).chain(arguments).map(|kernel| {
        format!(
            ".amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels:\n  - {{{kernel}}}\n...\n\
             .end_amdgpu_metadata\n"
        )
    })
}

fn ours(Case { target, system, text }: &Case) -> Result<String> {
    let triple = format!("amdgcn-amd-{system}");
    let mut options = gpuisa_program::object::Options::of(*target);
    options.wave64 = target.wave_size() == WaveSize::Wave64;
    let mut setting = Setting::for_file(options, Output::Object);
    setting.triple = Some(&triple);
    contents(&assemble(&text.as_str().into(), setting)?.into_bytes()?)
}

fn theirs(Case { target, system, text }: &Case) -> Result<String> {
    let (mut llvm_mc, source) = (tools::llvm("llvm-mc")?, tools::scratch_file(text)?);
    llvm_mc.arg(format!("-triple=amdgcn-amd-{system}"));
    llvm_mc.args(["-filetype=obj", "-o=-", "-mcpu", target.name()]);
    llvm_mc.arg(format!("-mattr={}", chips::wave_attribute(*target))).arg(source.path());
    tools::run(&mut llvm_mc).map_or(Ok("error".into()), |object| contents(&object))
}

fn contents(object: &[u8]) -> Result<String> {
    let file = object::File::parse(object)?;
    let sections = [".text", ".rodata", ".note"].map(|name| file.section_by_name(name));
    sections.iter().flatten().map(|section| Ok(hex::encode(section.data()?))).collect()
}
