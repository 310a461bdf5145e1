//! `.nv_debug_info_reg_sass`, which says over which offsets each of PTX's registers is in one of SASS's.

use std::collections::HashMap;

use gimli::Reader as _;

use super::plan::{Cursor, Plan};
use crate::Result;
use crate::model::{Side, SymbolKind};

pub fn follow(mut section: Cursor, plan: &mut Plan) -> Result<()> {
    let functions =
        plan.sections.module.symbols.iter().filter(|it| it.kind == SymbolKind::Function);
    let starts = HashMap::<_, _>::from_iter(functions.map(|it| (it.name.as_bytes(), it.place)));
    while !section.is_empty() {
        let function = section.rest.read_null_terminated_slice()?;
        let start = starts.get(function.slice()).copied().flatten();
        for _ in 0..section.rest.read_u32()? {
            let (_index, _name) =
                (section.rest.read_u32()?, section.rest.read_null_terminated_slice()?);
            let _register = section.rest.read_u32()?;
            plan.offset(section.fixed(4u8)?, start, Side::Label)?;
            plan.offset(section.fixed(4u8)?, start, Side::End)?;
        }
    }
    Ok(())
}
