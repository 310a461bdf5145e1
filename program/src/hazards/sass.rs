//! The words for SASS's hazards.

use gpuisa::Instruction;
use gpuisa::hazard::{Hazard, Kind};

/// What is wrong, and what to do.
pub fn describe(
    hazard: &Hazard,
    consumer: &Instruction,
    producer: Option<&Instruction>,
) -> [String; 2] {
    let has = |mut registers: &mut dyn Iterator<Item = gpuisa::Register>| {
        hazard.register.is_some_and(|shared| (&mut registers).any(|it| it.overlaps(shared)))
    };
    let is_result = producer.is_some_and(|it| has(&mut it.writes()));
    let subject = match hazard.register {
        Some(register) if is_result && has(&mut consumer.reads()) => format!("{register} is read"),
        Some(register) if has(&mut consumer.writes()) => format!("{register} is written"),
        Some(register) => format!("with {register} in flight, this comes"),
        None => "this waits for a barrier".into(),
    };
    let amount = hazard.amount;
    match hazard.kind {
        Kind::Barrier => {
            let mask = consumer.control().map_or(0, |it| it.wait_mask()) | 1 << amount;
            let mark = |(number, digit)| if mask >> number & 1 != 0 { digit } else { '-' };
            let mask = String::from_iter("012345".chars().enumerate().map(mark));
            [format!("{subject} without a wait for barrier {amount}"), format!("give it `B{mask}`")]
        }
        Kind::NoBarrier => {
            let (doing, field) = if is_result { ("write", "W0") } else { ("read", "R0") };
            [
                format!("{subject} while an instruction without a barrier may yet {doing} it"),
                format!("give that one a barrier such as `{field}`, and wait for it here"),
            ]
        }
        Kind::Stall => {
            let cycles = if amount == 1 { "1 cycle".into() } else { format!("{amount} cycles") };
            let safe = hazard.safe_stall();
            [
                format!("{subject} {cycles} too soon"),
                format!("add {safe} to the stalls between the two"),
            ]
        }
        _ => {
            let register = hazard.register.map_or(String::new(), |it| it.to_string());
            [
                format!("{register} is read from the reuse cache, which has an old value"),
                "take `.reuse` off the earlier instruction".into(),
            ]
        }
    }
}
