//! Arguments for the C functions that are mostly sound, so that calls go deep, and sometimes anything.

use std::ffi::c_char;
use std::ptr;

use arbitrary::{Arbitrary, Unstructured};
use gpuisa::{Instruction, Target};
use gpuisa_ffi::*;

/// A source of arguments. It owns what they point to, each in an allocation of exactly its size, so
/// that the sanitizer sees a step past any end.
pub struct Hostile<'a> {
    entropy: Unstructured<'a>,
    pub target: Target,
    allocations: Vec<Box<dyn std::any::Any>>,
}

impl<'a> Hostile<'a> {
    pub fn new(entropy: &'a [u8]) -> Self {
        let mut entropy = Unstructured::new(entropy);
        let target = entropy.arbitrary().expect("any bytes make a target");
        Self { entropy, target, allocations: Vec::new() }
    }

    pub fn any<T: Arbitrary<'a> + Default>(&mut self) -> T {
        self.entropy.arbitrary().unwrap_or_default()
    }

    pub fn below(&mut self, limit: u8) -> usize {
        (self.any::<u8>() % limit).into()
    }

    fn strikes(&mut self) -> bool {
        self.below(16) == 15
    }

    /// `sound`, or now and then anything.
    pub fn or_any<T: Arbitrary<'a> + Default>(&mut self, sound: T) -> T {
        if self.strikes() { self.any() } else { sound }
    }

    pub fn small(&mut self, limit: u8) -> usize {
        let sound = self.below(limit);
        self.or_any(sound)
    }

    pub fn target_number(&mut self) -> gpuisa_target {
        self.or_any(self.target.number())
    }

    /// A pointer and its count: true, null with any count, or with a count that no object can have.
    pub fn array<T: 'static>(&mut self, items: Vec<T>) -> (*mut T, usize) {
        let mut items = items.into_boxed_slice().into_vec();
        let (pointer, count) = (items.as_mut_ptr(), items.len());
        self.allocations.push(Box::new(items));
        match self.strikes().then(|| self.any()) {
            None => (pointer, count),
            Some(true) => (ptr::null_mut(), self.any()),
            Some(false) => (pointer, usize::MAX - 1 - self.below(64)),
        }
    }

    /// Room for one result, or null.
    pub fn out<T: 'static>(&mut self) -> *mut T {
        self.array(vec![std::mem::MaybeUninit::<T>::zeroed()]).0.cast()
    }

    /// Room for a few.
    pub fn outs<T: 'static>(&mut self) -> (*mut T, usize) {
        let room = (0..self.below(48)).map(|_| std::mem::MaybeUninit::<T>::zeroed()).collect();
        let (pointer, count) = self.array(room);
        (pointer.cast(), count)
    }

    pub fn maybe<'t, T>(&mut self, value: &'t T) -> Option<&'t T> {
        Some(value).filter(|_| !self.strikes())
    }

    pub fn instruction(&mut self) -> Instruction {
        self.target.arbitrary_instruction(&mut self.entropy).expect("any bytes make an instruction")
    }

    /// Up to `most` instructions, perhaps with damage.
    pub fn code(&mut self, most: u8) -> Vec<u8> {
        const CONTEXT: [&str; 5] = [
            "s_delay_alu instid0(VALU_DEP_2) | instskip(SKIP_1) | instid1(TRANS32_DEP_1)",
            "s_clause 1",
            "s_getpc_b64 s[0:1]",
            "s_cbranch_scc0 -2",
            "s_waitcnt vmcnt(0)",
        ];
        let mut code = Vec::new();
        for _ in 0..self.below(most + 1) {
            let line = CONTEXT.get(self.below(12));
            let parsed =
                line.and_then(|line| gpuisa::text::Parser::new(self.target).parse(line).ok());
            code.extend(crate::encode(
                &parsed.map_or_else(|| self.instruction(), |it| it.instruction),
            ));
        }
        self.damage(code)
    }

    fn damage(&mut self, mut bytes: Vec<u8>) -> Vec<u8> {
        if self.strikes() {
            let at = self.any::<usize>() % (bytes.len() + 1);
            bytes.splice(
                at..bytes.len().min(at + self.below(4)),
                self.any::<Vec<u8>>().into_iter().take(8),
            );
        }
        bytes
    }

    pub fn string(&mut self, text: &str) -> *const c_char {
        let bytes = [self.damage(text.into()), vec![0]].concat();
        self.array(bytes).0.cast()
    }

    pub fn text(&mut self) -> (*const c_char, usize) {
        let line = match self.below(4) {
            0 => "a: s_branch b\n b: s_cbranch_scc0 n".into(),
            _ => format!("{:#}", self.instruction()),
        };
        if self.any() {
            return (self.string(&line), GPUISA_NUL_TERMINATED);
        }
        let bytes = self.damage(line.into());
        let (pointer, length) = self.array(bytes);
        (pointer.cast(), length)
    }

    pub fn c_instruction(&mut self) -> gpuisa_instruction {
        let mut sound = super::decoded(&self.instruction());
        (sound.target, sound.opcode) = (self.or_any(sound.target), self.or_any(sound.opcode));
        (sound.length, sound.operand_count) =
            (self.or_any(sound.length), self.or_any(sound.operand_count));
        gpuisa_instruction { bytes: self.or_any(sound.bytes), ..sound }
    }

    fn register(&mut self, sound: gpuisa_register) -> gpuisa_register {
        let (file, count, first) = self.or_any((sound.file, sound.count, sound.first));
        gpuisa_register { file, count, first }
    }

    pub fn operand(&mut self, mut operand: gpuisa_operand) -> gpuisa_operand {
        if self.strikes() {
            operand.kind = self.small(32) as u16;
            operand.value.bits = self.small(4) as u64;
        }
        (operand.detail, operand.flags) = self.or_any((operand.detail, operand.flags));
        (operand.reg, operand.index) = (self.register(operand.reg), self.register(operand.index));
        if operand.kind == GPUISA_OPERAND_ADDRESSES {
            operand.detail %= 24;
            let entries = (0..operand.detail)
                .map(|first| self.register(gpuisa_register { file: 0, count: 1, first }));
            let entries = entries.collect();
            operand.value.registers = self.array(entries).0;
        }
        operand
    }

    pub fn guard(&mut self, sound: gpuisa_guard) -> gpuisa_guard {
        gpuisa_guard {
            predicate: self.register(sound.predicate),
            negated: self.or_any(sound.negated),
        }
    }

    pub fn control(&mut self) -> gpuisa_control {
        let [stall, yields, write_barrier, read_barrier, wait_mask] =
            [16, 2, 6, 6, 64].map(|limit| self.small(limit) as u8);
        gpuisa_control {
            stall,
            yields,
            write_barrier,
            read_barrier,
            wait_mask,
            reserved: self.or_any([0; 3]),
        }
    }

    /// An opcode, its operands, and its options.
    pub fn request(&mut self) -> (gpuisa_opcode, (*mut gpuisa_operand, usize), gpuisa_options) {
        let parts = super::Parts::of(&self.instruction());
        let operands = parts.operands.iter().map(|&operand| self.operand(operand)).collect();
        let setting = |setting: &gpuisa_setting| {
            let (modifier, value) = self.or_any((setting.modifier, setting.value));
            gpuisa_setting { modifier, value }
        };
        let settings = parts.settings.iter().map(setting).collect();
        let ((modifiers, modifier_count), sound) = (self.array(settings), parts.options);
        let options = gpuisa_options {
            modifiers,
            modifier_count,
            given: self.or_any(sound.given),
            encoding: self.or_any(sound.encoding),
            paired_opcode: self.or_any(sound.paired_opcode),
            paired_operand_count: self.or_any(sound.paired_operand_count),
            guard: self.guard(sound.guard),
            control: self.control(),
            reserved: self.or_any([0; 4]),
        };
        (self.or_any(parts.opcode), self.array(operands), options)
    }
}
