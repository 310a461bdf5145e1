//! The names of what a declared kernel starts with. `docs/first-kernel.md` lists them.

use gpuisa::amd::byte_offset;
use gpuisa::amd::kernel::{Descriptor, Id, field};
use gpuisa::text::Symbol;
use gpuisa::{Axis, Target, Vendor};

use crate::Result;
use crate::error::error;
use crate::model::Declaration;
use crate::object::cubin::Arguments;

impl Declaration {
    /// As [`start_symbol`], which gives a register or a constant. It fails if the kernel is not
    /// [valid](Self::validate), or starts with no such thing.
    pub fn start(&self, target: Target, name: &str) -> Result<Symbol> {
        self.validate(target)?;
        start_symbol(target, self, name).ok_or_else(|| {
            error!(NotFound, "on {target}, this kernel starts with no `{}`", name.escape_debug())
        })
    }
}

/// What `name`, such as `.param.0`, stands for in the code of `kernel`. The `target` has its wave size.
pub fn start_symbol(target: Target, kernel: &Declaration, name: &str) -> Option<Symbol> {
    // Most such names are local labels.
    let name = name.strip_prefix('.').filter(|name| !name.starts_with('L'))?;
    let (name, part) = name.split_once('.').map_or((name, None), |(name, it)| (name, Some(it)));
    match target.vendor() {
        Vendor::Amd => on_amd(target, kernel, name, part),
        _ => on_nvidia(target, kernel, name, part).map(Symbol::Constant),
    }
}

fn on_amd(target: Target, kernel: &Declaration, name: &str, part: Option<&str>) -> Option<Symbol> {
    let descriptor = || Descriptor::plain(target, kernel.stack).ok();
    let register = match (name, part) {
        ("param", Some(index)) => {
            let bytes = kernel.arguments().nth(index.parse().ok()?)?.start;
            return byte_offset(bytes.try_into().ok()?).number(target).ok().map(Symbol::Constant);
        }
        ("workgroup_id", Some(part)) => return of_id(part, |it| descriptor()?.workgroup_id(it)),
        ("workitem_id", Some(part)) => return of_id(part, |it| descriptor()?.workitem_id(it)),
        ("kernarg_ptr", None) => descriptor()?.kernarg_ptr(),
        ("scratch_buffer", None) => {
            descriptor()?.user_sgprs(field::USER_SGPR_PRIVATE_SEGMENT_BUFFER)
        }
        ("scratch_offset", None) => descriptor()?.scratch_offset(),
        _ => None,
    };
    register.map(Symbol::Register)
}

/// `part` is `x`, or `x.shift` and its like.
fn of_id(part: &str, id: impl Fn(Axis) -> Option<Id>) -> Option<Symbol> {
    let (letter, detail) = part.split_at_checked(1)?;
    let id = id(axis(letter)?)?;
    Some(match detail {
        "" => Symbol::Register(id.register),
        ".shift" => Symbol::Constant(id.shift.into()),
        ".width" => Symbol::Constant(id.width.into()),
        ".mask" => Symbol::Constant(id.mask().into()),
        _ => return None,
    })
}

fn on_nvidia(target: Target, kernel: &Declaration, name: &str, part: Option<&str>) -> Option<i64> {
    let Arguments { start, places } = Arguments::of(target, kernel).ok()?;
    let constant = match (name, part) {
        ("param", Some(index)) => start.argument(places.get(index.parse::<usize>().ok()?)?.start),
        ("block_size", Some(part)) => start.block_size(axis(part)?),
        ("grid_size", Some(part)) => start.grid_size(axis(part)?),
        ("stack_pointer", None) => start.stack_pointer(),
        ("global_descriptor", None) => start.global_descriptor()?,
        ("shared_start", None) => return Some(start.shared_memory().into()),

        _ => return None,
    };
    Some(constant.offset().into())
}

fn axis(letter: &str) -> Option<Axis> {
    [("x", Axis::X), ("y", Axis::Y), ("z", Axis::Z)]
        .into_iter()
        .find(|it| it.0 == letter)
        .map(|it| it.1)
}
