//! The text that the sweep assembles.

use anyhow::Result;
use arbitrary::Unstructured;
use gpuisa::text::Style;
use gpuisa::{Form, Instruction};
use gpuisa_tests::chips::Llvm;
use gpuisa_tests::dialect::Dialect;
use gpuisa_tests::entropy::Entropy;

use super::line::Line;

const STARTS_PER_FORM: usize = 6;
/// How many of [`OPERANDS`] each operand of each form tries.
const OPERANDS_PER_PLACE: usize = 20;
/// A form tries all of its own modifiers, and one in this many of the others.
const FOREIGN_MODIFIER_ODDS: usize = 6;

const OPERANDS: &str = "\
    v0 v127 v128 v255 v256 v1.l v1.h v200.l v200.h v[2:3] v[3:5] v[4:7] v[4:8] v[8:15] v[255:256] v[254:257] [v2,v3] [v7] v[1+1] \
    s0 s101 s104 s[2:3] s[3:4] s[4:6] s[4:7] s[6:9] s[8:15] s[16:31] s[100:103] [s2,s3] ttmp3 ttmp13 ttmp[4:5] ttmp[4:7] \
    ttmp[4:11] vcc vcc_lo vcc_hi [vcc_lo,vcc_hi] exec exec_lo exec_hi m0 null scc src_vccz execz lds_direct shared_base \
    src_private_limit flat_scratch flat_scratch_lo xnack_mask xnack_mask_hi tba tma_lo off \
    0 1 64 65 -1 -16 -17 2+3 0x1234 0x3800 0xffff 0x10000 0x38003800 0x3f000000 0x3fe00000 0xffffffff 0x100000000 -32769 \
    0x3fe0000000000000 0.0 0.5 -4.0 0.1 1.5 -0.0 0.15915494 0.15915494309189532 65536.0 1e-9 1e50 lit(1) lit(0.5) lit(-1) \
    -v1 |v1| -|v1| neg(v1) abs(v1) sext(v1) -s2 |s2| -v[2:3] |v[2:3]| -v1.l |v1.h| neg(1) neg(0.5) -|0.5| abs(-2.0) \
    neg(0x1234) |0x1234| sext(1) -vcc_lo \
    a0 acc3 a[2:3] a[1:2] a[4:7] a[16:31] v[4:6] v[3:4] v[16:31] v[32:63] pops_exiting_wave_id src_flat_scratch_base_lo \
    lit64(1) lit64(0.1) 0x80000000 0x123456789";

const MODIFIERS: &str = "\
    clamp noclamp mul:1 mul:2 mul:3 div:2 op_sel:[0,0] op_sel:[1,0] op_sel:[0,1,0] op_sel:[0,0,1] op_sel:[0,0,0,1] \
    op_sel_hi:[0,0] op_sel_hi:[1,0,1] neg_lo:[1,0] neg_lo:[0,0,1] neg_hi:[0,1,0] high row_shl:1 quad_perm:[3,2,1,0] \
    row_mask:3 bank_mask:16 bound_ctrl:0 bound_ctrl:1 fi:0 fi:1 dpp8:[7,6,5,4,3,2,1,0] dst_sel:BYTE_1 \
    dst_unused:UNUSED_SEXT src0_sel:WORD_0 src1_sel:WORD_1 offset:0 offset:-1 offset:4095 offset:4096 offset:65535 \
    offset0:255 offset1:256 gds nogds glc noglc slc dlc idxen offen lds tfe format:5 dmask:0x0 dmask:0x7 unorm r128 a16 \
    lwe da d16 done compr vm row_en wait_exp:7 wait_vdst:15 addr64 scc sc0 sc1 nt nv scale_offset th:TH_LOAD_NT \
    th:TH_LOAD_BYPASS th:TH_LOAD_NT_HT th:TH_STORE_WB th:TH_STORE_NT_WB th:TH_ATOMIC_RETURN th:TH_ATOMIC_CASCADE_NT \
    th:TH_DEFAULT scope:SCOPE_SYS scope:SCOPE_CU scope:2 cbsz:4 abid:15 blgp:2 blgp:7 neg:[1,0,1] bitop3:0x96 byte_sel:3 \
    scale_sel:9 wait_va_vdst:3 wait_vm_vsrc:1 index_key:1 index_key:3 matrix_a_fmt:MATRIX_FMT_BF8 matrix_b_fmt:1 \
    matrix_a_scale:MATRIX_SCALE_ROW1 matrix_b_scale_fmt:MATRIX_SCALE_FMT_E4M3 matrix_a_reuse row_newbcast:1 row_share:1";

const SUFFIXES: [&str; 6] = ["", "_e32", "_e64", "_sdwa", "_dpp", "_e64_dpp"];

/// Our text for each of `words` that is legal.
pub fn of_words(dialect: Dialect, words: &[Vec<u8>]) -> Result<Vec<String>> {
    let decoded = words.iter().filter_map(|bytes| gpuisa::decode(dialect.target, bytes).ok());
    let legal = decoded.filter(|instruction| instruction.validate().is_ok());
    legal.map(|instruction| dialect.print_at(&instruction, Style::Vendor, 0)).collect()
}

/// The lines near each of `forms`. Those with a change start from one that LLVM assembles as we do, or else
/// from the plainest, so that a difference has one cause.
pub fn near(dialect: Dialect, forms: &mut [(Form, Entropy)]) -> Result<Vec<String>> {
    let mut drawn = Vec::new();
    for (form, entropy) in &mut *forms {
        drawn.extend((1..STARTS_PER_FORM).map(|_| entropy.instruction(*form)));
        drawn.push(form.arbitrary_instruction(&mut Unstructured::new(&[]))?);
    }
    let texts = drawn.iter().map(|instruction| dialect.print_at(instruction, Style::Vendor, 0));
    let texts = texts.collect::<Result<Vec<_>>>()?;
    let answers = dialect.ask(Llvm::oldest_with(dialect.target), &texts)?;
    let is_agreed = |&index: &usize| {
        let decode = |bytes: &[u8]| Some(gpuisa::decode(dialect.target, bytes).ok()?.canonical());
        answers[index].bytes().and_then(decode) == Some(drawn[index].canonical())
    };
    let mut lines = Vec::new();
    for ((_, entropy), first) in forms.iter_mut().zip((0..).step_by(STARTS_PER_FORM)) {
        let start =
            (first..first + STARTS_PER_FORM).find(is_agreed).unwrap_or(first + STARTS_PER_FORM - 1);
        lines.extend(variants(dialect, drawn[start], entropy)?);
    }
    Ok(lines)
}

/// Valid lines, and lines with one suffix, or one operand or modifier of `instruction`, changed.
fn variants(
    dialect: Dialect,
    instruction: Instruction,
    entropy: &mut Entropy,
) -> Result<Vec<String>> {
    let print = |instruction| {
        Ok::<_, anyhow::Error>(Line::new(&dialect.print_at(&instruction, Style::Vendor, 0)?))
    };
    let (form, line, mut lines) = (instruction.form(), print(instruction)?, Vec::new());
    let name = &*form.target().mnemonic(form.opcode()).unwrap_or_default();
    for suffix in SUFFIXES {
        lines.extend([line.with(0, &format!("{name}{suffix}")), print(entropy.instruction(form))?]);
    }
    lines.extend((1..line.0.len()).map(|place| line.with(place, "")));
    let operand_words =
        instruction.operands().len() + 2 * usize::from(instruction.paired().is_some());
    for place in 1..line.0.len().min(operand_words + 1) {
        for operand in entropy.0.choose_multiple(OPERANDS.split_whitespace(), OPERANDS_PER_PLACE) {
            let line = line.with(place, operand);
            lines.push(if entropy.0.bool() { line.with(0, name) } else { line });
        }
    }
    for modifier in MODIFIERS.split_whitespace() {
        let key = modifier.trim_start_matches("no").split(':').next().unwrap_or(modifier);
        let is_own = instruction.modifiers().any(|(own, _)| own.name() == Some(key));
        if is_own || entropy.0.usize(..FOREIGN_MODIFIER_ODDS) == 0 {
            let place = line.words().position(|word| word.split(':').next() == Some(key));
            lines.push(line.with(place.unwrap_or(line.0.len()), modifier));
        }
    }
    Ok(lines.iter().map(Line::to_string).collect())
}
