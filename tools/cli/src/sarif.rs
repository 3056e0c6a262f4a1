//! The check's faults as a SARIF 2.1.0 log, which CI services show beside the source.

use std::collections::BTreeSet;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::findings::Fault;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub fn log(faults: &[Fault]) -> Value {
    let kinds = BTreeSet::from_iter(faults.iter().map(|fault| &fault.kind));
    let rule = |kind: &String| json!({ "id": rule_id(kind), "shortDescription": { "text": kind } });
    let driver = json!({
        "name": "Ursa",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": Vec::from_iter(kinds.into_iter().map(rule)),
    });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{ "tool": { "driver": driver }, "results": Vec::from_iter(faults.iter().map(result)) }],
    })
}

fn rule_id(kind: &str) -> String {
    kind.replace(' ', "-").replace('\'', "")
}

fn result(Fault { kind, record }: &Fault) -> Value {
    let frames = || list(&record["stacks"]).flat_map(|stack| list(&stack["frames"]));
    // Without a line in a kernel's file, the host's nearest line stands for it.
    let mut lines = [&record["lines"][0]]
        .into_iter()
        .chain(frames().map(|frame| &frame["line"]));
    let mut location = lines.find_map(physical).unwrap_or(json!({}));
    if let Some(kernel) = record["kernel"].as_str() {
        location["logicalLocations"] = json!([{ "name": kernel, "kind": "function" }]);
    }
    json!({
        "ruleId": rule_id(kind),
        "level": "error",
        "message": message(record["text"].as_str().unwrap_or(kind)),
        "locations": [location],
        "relatedLocations": Vec::from_iter(physical(&record["lines"][1])),
        "stacks": Vec::from_iter(list(&record["stacks"]).map(stack)),
    })
}

fn stack(stack: &Value) -> Value {
    let frame = |frame: &Value| {
        let mut location = physical(&frame["line"]).unwrap_or(json!({}));
        if let Some(function) = frame["function"].as_str() {
            location["message"] = message(function);
        }
        json!({ "location": location, "module": frame["module"] })
    };
    json!({
        "message": message(stack["deed"].as_str().unwrap_or_default()),
        "frames": Vec::from_iter(list(&stack["frames"]).map(frame)),
    })
}

/// In SARIF's text, braces stand for arguments and brackets for links.
fn message(text: &str) -> Value {
    let text = text.replace('{', "{{").replace('}', "}}");
    json!({ "text": text.replace("](", "\\](") })
}

/// A location from `file:line`. Services know files by their paths from the folder that they run in.
fn physical(place: &Value) -> Option<Value> {
    let (file, line) = place
        .as_str()
        .filter(|it| !it.starts_with('<'))?
        .rsplit_once(':')?;
    let here = std::env::current_dir().unwrap_or_default();
    let path = Path::new(file).strip_prefix(here).unwrap_or(file.as_ref());
    let scheme = if path.is_absolute() { "file://" } else { "" };
    let uri = format!("{scheme}{}", utf8_percent_encode(path.to_str()?, ESCAPED));
    let region = json!({ "startLine": line.parse::<u32>().ok()? });
    Some(json!({ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": region } }))
}

fn list(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}
