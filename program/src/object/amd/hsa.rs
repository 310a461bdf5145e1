//! What HSA's metadata adds to a kernel's descriptor or header: exact counts, and arguments.

use std::collections::HashMap;

use super::launch::{Launch, Number};
use super::metadata::{Metadata, Node};
use crate::model::Argument;

/// Each key is given as version 2 has it, and as later versions do.
type Key = [&'static str; 2];

const KERNELS: Key = ["Kernels", "amdhsa.kernels"];
const NAME: Key = ["Name", ".name"];
const VGPRS: Key = ["NumVGPRs", ".vgpr_count"];
const AGPRS: Key = ["NumAGPRs", ".agpr_count"];
const SGPRS: Key = ["NumSGPRs", ".sgpr_count"];
const LARGEST_WORKGROUP: Key = ["MaxFlatWorkGroupSize", ".max_flat_workgroup_size"];
const REQUIRED_WORKGROUP: Key = ["ReqdWorkGroupSize", ".reqd_workgroup_size"];
const ARGUMENTS_SIZE: Key = ["KernargSegmentSize", ".kernarg_segment_size"];
const ARGUMENTS: Key = ["Args", ".args"];
const SIZE: Key = ["Size", ".size"];
const TYPE_NAME: Key = ["TypeName", ".type_name"];
const VALUE_KIND: Key = ["ValueKind", ".value_kind"];

const HIDDEN: Key = ["Hidden", "hidden_"];
const DYNAMIC_SHARED: [&str; 3] =
    ["DynamicSharedPointer", "dynamic_shared_pointer", "hidden_dynamic_lds_size"];

/// Adds to each launch what the metadata says of the kernel of that name.
pub fn describe(launches: Vec<(&str, Launch)>, metadata: &Metadata) -> Vec<Launch> {
    let mut records = HashMap::new();
    for (version, key) in KERNELS.into_iter().enumerate() {
        for record in metadata.get(key).flat_map(Node::items) {
            let symbol = record.text(".symbol").and_then(|name| name.strip_suffix(".kd"));
            records.insert(symbol.or(record.text(NAME[version])), (record, version));
        }
    }
    let described = launches.into_iter().map(|(name, mut launch)| {
        if let Some((record, version)) = records.remove(&Some(name)) {
            add_resources(&mut launch, &record, version);
            add_arguments(&mut launch, &record, version);
        }
        launch
    });
    described.collect()
}

fn add_resources(launch: &mut Launch, record: &Node, version: usize) {
    // Version 2 has these one level further down.
    let [properties, attributes] =
        ["CodeProps", "Attrs"].map(|key| record.get(key).unwrap_or_else(|| record.clone()));
    let count = |key: Key| properties.stated(key[version]).map(Number::InMetadata);
    launch.vgprs.extend(count(VGPRS));
    launch.agprs.extend(count(AGPRS));
    launch.sgprs.extend(count(SGPRS));
    let required = attributes.get(REQUIRED_WORKGROUP[version]).map(|sides| {
        sides.items().filter_map(|side| side.value.as_u64()).fold(1, u64::saturating_mul)
    });
    launch.workgroup_size =
        required.filter(|&size| size != 0).or(properties.number(LARGEST_WORKGROUP[version]));
    launch.arguments_size =
        properties.number(ARGUMENTS_SIZE[version]).unwrap_or(launch.arguments_size);
}

fn add_arguments(launch: &mut Launch, record: &Node, version: usize) {
    let mut end = 0u64;
    for argument in record.get(ARGUMENTS[version]).into_iter().flat_map(Node::items) {
        let aligned = end.checked_next_multiple_of(argument.number("Align").unwrap_or(1));
        let offset = argument.number(".offset").or(aligned).unwrap_or(end);
        let size = argument.number(SIZE[version]).unwrap_or(0);
        end = offset.saturating_add(size);
        let kind = argument.text(VALUE_KIND[version]).unwrap_or_default();
        launch.has_dynamic_shared_memory |= DYNAMIC_SHARED.contains(&kind);
        if !kind.starts_with(HIDDEN[version]) {
            let [name, type_name] =
                [NAME, TYPE_NAME].map(|key| argument.text(key[version]).map(String::from));
            launch.arguments.push(Argument { offset, size, name, type_name });
        }
    }
}
