//! Status codes, errors and the version.

use core::ffi::{CStr, c_char};

use gpuisa::{Error, ErrorKind};

use crate::pointers::offer;
use crate::same_numbers;

/// The version of this header: major << 16 | minor << 8 | patch.
pub const GPUISA_VERSION: u32 = 0x00_01_00;

/// `GPUISA_OK`, or one of `GPUISA_ERROR_*`. Later releases may add more.
pub type gpuisa_status = u32;
/// Success.
pub const GPUISA_OK: gpuisa_status = 0;
/// The bytes end within an instruction.
pub const GPUISA_ERROR_TRUNCATED: gpuisa_status = 1;
/// No instruction of the target starts with these bits.
pub const GPUISA_ERROR_UNKNOWN_OPCODE: gpuisa_status = 2;
/// The opcode is known, but a field holds a value that has no meaning.
pub const GPUISA_ERROR_ILLEGAL_FIELD: gpuisa_status = 3;
/// A buffer is too short.
pub const GPUISA_ERROR_BUFFER_TOO_SMALL: gpuisa_status = 4;
/// There is no such target, or its family is not built in.
pub const GPUISA_ERROR_UNKNOWN_TARGET: gpuisa_status = 5;
/// No target has this mnemonic.
pub const GPUISA_ERROR_UNKNOWN_MNEMONIC: gpuisa_status = 6;
/// The target lacks this instruction, or this encoding of it.
pub const GPUISA_ERROR_NOT_ON_TARGET: gpuisa_status = 7;
/// There are too few or too many operands.
pub const GPUISA_ERROR_OPERAND_COUNT: gpuisa_status = 8;
/// An operand is of the wrong kind or width, or does not fit.
pub const GPUISA_ERROR_BAD_OPERAND: gpuisa_status = 9;
/// A modifier is unknown, missing, repeated, or does not fit.
pub const GPUISA_ERROR_BAD_MODIFIER: gpuisa_status = 10;
/// Every field fits, but together they break a rule.
pub const GPUISA_ERROR_BROKEN_RULE: gpuisa_status = 11;
/// The text is malformed.
pub const GPUISA_ERROR_SYNTAX: gpuisa_status = 12;
/// The text names a symbol that is not known.
pub const GPUISA_ERROR_UNKNOWN_SYMBOL: gpuisa_status = 13;
/// A branch aims at a label that was never bound.
pub const GPUISA_ERROR_UNBOUND_LABEL: gpuisa_status = 14;
/// A label is bound twice, is not this assembler's, or stands where no branch target can.
pub const GPUISA_ERROR_BAD_LABEL: gpuisa_status = 15;
/// A branch cannot reach its target.
pub const GPUISA_ERROR_OUT_OF_REACH: gpuisa_status = 16;
/// A patch would change the instruction's length or needs more bytes than it has, padding is no
/// whole number of no-ops, or a value is too large for a descriptor's field.
pub const GPUISA_ERROR_DOES_NOT_FIT: gpuisa_status = 17;
/// No instruction starts at this offset, or the one that does cannot take this kind of patch.
pub const GPUISA_ERROR_BAD_SITE: gpuisa_status = 18;
/// A pointer is null, a number or a count is out of range, or a reserved field is not zero.
pub const GPUISA_ERROR_BAD_ARGUMENT: gpuisa_status = 256;
/// There is no such thing: no match, no branch target, no memory access, no name.
pub const GPUISA_ERROR_NOT_FOUND: gpuisa_status = 257;
/// The library was built without text.
pub const GPUISA_ERROR_NO_TEXT: gpuisa_status = 258;
/// The library was built without the tracker.
pub const GPUISA_ERROR_NO_TRACKER: gpuisa_status = 259;

same_numbers! {
    GPUISA_ERROR_TRUNCATED = ErrorKind::Truncated,
    GPUISA_ERROR_UNKNOWN_OPCODE = ErrorKind::UnknownOpcode,
    GPUISA_ERROR_ILLEGAL_FIELD = ErrorKind::IllegalField,
    GPUISA_ERROR_BUFFER_TOO_SMALL = ErrorKind::BufferTooSmall,
    GPUISA_ERROR_UNKNOWN_TARGET = ErrorKind::UnknownTarget,
    GPUISA_ERROR_UNKNOWN_MNEMONIC = ErrorKind::UnknownMnemonic,
    GPUISA_ERROR_NOT_ON_TARGET = ErrorKind::NotOnTarget,
    GPUISA_ERROR_OPERAND_COUNT = ErrorKind::OperandCount,
    GPUISA_ERROR_BAD_OPERAND = ErrorKind::BadOperand,
    GPUISA_ERROR_BAD_MODIFIER = ErrorKind::BadModifier,
    GPUISA_ERROR_BROKEN_RULE = ErrorKind::BrokenRule,
    GPUISA_ERROR_SYNTAX = ErrorKind::Syntax,
    GPUISA_ERROR_UNKNOWN_SYMBOL = ErrorKind::UnknownSymbol,
    GPUISA_ERROR_UNBOUND_LABEL = ErrorKind::UnboundLabel,
    GPUISA_ERROR_BAD_LABEL = ErrorKind::BadLabel,
    GPUISA_ERROR_OUT_OF_REACH = ErrorKind::OutOfReach,
    GPUISA_ERROR_DOES_NOT_FIT = ErrorKind::DoesNotFit,
    GPUISA_ERROR_BAD_SITE = ErrorKind::BadSite,
}

/// In place of an index or a number: there is none.
pub const GPUISA_NONE: u32 = 0xffff_ffff;
/// The size of an error's message, with its NUL.
pub const GPUISA_MESSAGE_SIZE: usize = 264;
static_assertions::const_assert!(GPUISA_MESSAGE_SIZE > Error::MAX_MESSAGE_LENGTH);

/// Why a call failed, and where. A call that succeeds leaves it alone.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct gpuisa_error {
    /// What the call returned.
    pub status: gpuisa_status,
    /// The size of the instruction at fault where its format tells it, or else 0.
    pub length: u32,
    /// The index of the operand at fault, or `GPUISA_NONE`.
    pub operand: u32,
    /// The modifier at fault, or `GPUISA_NONE`.
    pub modifier: u32,
    /// The label at fault, or `GPUISA_NONE`.
    pub label: u32,
    /// The first byte of the text that is at fault, or `GPUISA_NONE`.
    pub span_start: u32,
    /// The byte behind the last, or `GPUISA_NONE`.
    pub span_end: u32,
    /// Zero.
    pub reserved: [u32; 7],
    /// A sentence for people.
    pub message: [c_char; GPUISA_MESSAGE_SIZE],
}

/// The version of the library, in the form of `GPUISA_VERSION`.
#[unsafe(no_mangle)]
pub extern "C" fn gpuisa_version() -> u32 {
    GPUISA_VERSION
}

/// What a status means, in a few words that last as long as the program. It is never null.
#[unsafe(no_mangle)]
pub extern "C" fn gpuisa_status_message(status: gpuisa_status) -> *const c_char {
    summary(status).as_ptr()
}

fn summary(status: gpuisa_status) -> &'static CStr {
    match status {
        GPUISA_OK => c"success",
        GPUISA_ERROR_TRUNCATED => c"truncated instruction",
        GPUISA_ERROR_UNKNOWN_OPCODE => c"unknown opcode",
        GPUISA_ERROR_ILLEGAL_FIELD => c"illegal field",
        GPUISA_ERROR_BUFFER_TOO_SMALL => c"buffer too small",
        GPUISA_ERROR_UNKNOWN_TARGET => c"unknown target",
        GPUISA_ERROR_UNKNOWN_MNEMONIC => c"unknown mnemonic",
        GPUISA_ERROR_NOT_ON_TARGET => c"not on this target",
        GPUISA_ERROR_OPERAND_COUNT => c"wrong number of operands",
        GPUISA_ERROR_BAD_OPERAND => c"bad operand",
        GPUISA_ERROR_BAD_MODIFIER => c"bad modifier",
        GPUISA_ERROR_BROKEN_RULE => c"the fields break a rule",
        GPUISA_ERROR_SYNTAX => c"syntax error",
        GPUISA_ERROR_UNKNOWN_SYMBOL => c"unknown symbol",
        GPUISA_ERROR_UNBOUND_LABEL => c"unbound label",
        GPUISA_ERROR_BAD_LABEL => c"bad label",
        GPUISA_ERROR_OUT_OF_REACH => c"branch target out of reach",
        GPUISA_ERROR_DOES_NOT_FIT => c"does not fit",
        GPUISA_ERROR_BAD_SITE => c"the patch cannot go here",
        GPUISA_ERROR_BAD_ARGUMENT => c"bad argument",
        GPUISA_ERROR_NOT_FOUND => c"not found",
        GPUISA_ERROR_NO_TEXT => c"built without text",
        GPUISA_ERROR_NO_TRACKER => c"built without the tracker",
        _ => c"unknown status",
    }
}

#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum Failure {
    Library(Error),
    BadArgument(&'static str),
    /// A C operand, with its index, that stands for no argument.
    BadOperand(&'static str, u8),
    ShortBuffer,
    NotFound,
    #[cfg(not(feature = "text"))]
    NoText,
    #[cfg(not(feature = "hazard"))]
    NoTracker,
}

pub(crate) type Result<T = ()> = core::result::Result<T, Failure>;

pub(crate) const NULL_POINTER: Failure = Failure::BadArgument("a pointer is null");

impl From<Error> for Failure {
    #[inline]
    fn from(error: Error) -> Self {
        Self::Library(error)
    }
}

impl Failure {
    pub(crate) fn status(&self) -> gpuisa_status {
        match self {
            Self::Library(error) => error.kind() as gpuisa_status,
            Self::BadArgument(_) | Self::BadOperand(..) => GPUISA_ERROR_BAD_ARGUMENT,
            Self::ShortBuffer => GPUISA_ERROR_BUFFER_TOO_SMALL,
            Self::NotFound => GPUISA_ERROR_NOT_FOUND,
            #[cfg(not(feature = "text"))]
            Self::NoText => GPUISA_ERROR_NO_TEXT,
            #[cfg(not(feature = "hazard"))]
            Self::NoTracker => GPUISA_ERROR_NO_TRACKER,
        }
    }

    #[cold]
    pub fn describe(&self) -> gpuisa_error {
        let mut out = gpuisa_error { status: self.status(), ..gpuisa_error::NONE };
        let mut message = [0; Error::MAX_MESSAGE_LENGTH];
        let text = match *self {
            Self::Library(error) => {
                let number = |value: Option<usize>| value.map_or(GPUISA_NONE, |value| value as u32);
                out.length = error.length().unwrap_or(0) as u32;
                out.operand = number(error.operand());
                out.modifier = number(error.modifier().map(|modifier| modifier.number().into()));
                out.label = error.label().map_or(GPUISA_NONE, |label| label.number());
                out.span_start = number(error.span().map(|span| span.start));
                out.span_end = number(error.span().map(|span| span.end));
                let length = error.write_message(&mut message);
                message.get(..length).unwrap_or(&message)
            }
            Self::BadOperand(text, index) => {
                out.operand = index.into();
                text.as_bytes()
            }
            Self::BadArgument(text) => text.as_bytes(),
            _ => summary(out.status).to_bytes(),
        };
        out.message.iter_mut().zip(text).for_each(|(to, &byte)| *to = byte as c_char);
        out
    }
}

impl gpuisa_error {
    pub(crate) const NONE: Self = Self {
        status: GPUISA_OK,
        length: 0,
        operand: GPUISA_NONE,
        modifier: GPUISA_NONE,
        label: GPUISA_NONE,
        span_start: GPUISA_NONE,
        span_end: GPUISA_NONE,
        reserved: [0; 7],
        message: [0; GPUISA_MESSAGE_SIZE],
    };
}

/// The status of a call that has no more to say.
#[inline]
pub(crate) fn status(call: impl FnOnce() -> Result) -> gpuisa_status {
    call().map_or_else(|failure| failure.status(), |()| GPUISA_OK)
}

/// The status of a call, which fills `error` if it fails and the caller wants that.
#[inline]
pub(crate) unsafe fn report(
    error: *mut gpuisa_error,
    call: impl FnOnce() -> Result,
) -> gpuisa_status {
    #[cold]
    unsafe fn fail(failure: &Failure, error: *mut gpuisa_error) -> gpuisa_status {
        if !error.is_null() {
            unsafe { offer(error, failure.describe()) };
        }
        failure.status()
    }
    call().map_or_else(|failure| unsafe { fail(&failure, error) }, |()| GPUISA_OK)
}

/// A number from one of the lists, which all fit 16 bits.
#[inline]
pub(crate) fn listed<T>(number: u32, from_number: impl FnOnce(u16) -> T) -> Result<T> {
    let unknown = Failure::BadArgument("no opcode, modifier, encoding or field has this number");
    number.try_into().map(from_number).or(Err(unknown))
}

static_assertions::assert_eq_size!(gpuisa_error, [u32; 80]);
